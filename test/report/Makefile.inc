TESTS += test/report/report.sh
EXTRA_DIST += test/report/format1.json
