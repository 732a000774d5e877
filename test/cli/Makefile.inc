cli_scripts = test/cli/show.sh test/cli/selection.sh test/cli/fuzz.sh
TESTS += $(cli_scripts)
EXTRA_DIST += $(cli_scripts) test/cli/common.sh test/cli/cells.jq test/cli/fuzz_cpulist.c \
	test/cli/fuzz_report.c
