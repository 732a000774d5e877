TESTS += test/report/report.sh
EXTRA_DIST += test/report/report.sh test/report/format1.json
