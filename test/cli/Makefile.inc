TESTS += test/cli/show.sh test/cli/selection.sh test/cli/answer.sh test/cli/top.sh
SLOW_TESTS += test/cli/fuzz.sh test/cli/top_terminal.sh
EXTRA_DIST += test/cli/common.sh test/cli/cells.jq test/cli/fuzz_cpulist.c test/cli/fuzz_report.c \
	test/cli/fuzz_part.c test/cli/profile.jq
