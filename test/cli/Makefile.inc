TESTS += test/cli/show.sh test/cli/selection.sh
SLOW_TESTS += test/cli/fuzz.sh
EXTRA_DIST += test/cli/common.sh test/cli/cells.jq test/cli/fuzz_cpulist.c test/cli/fuzz_report.c
