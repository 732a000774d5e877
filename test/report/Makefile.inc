TESTS += test/report/report.sh test/report/seen.sh
EXTRA_DIST += test/report/format1.json

check_PROGRAMS += test/report/test_profile
test_report_test_profile_LDADD = $(UNIT_LIBS)
TESTS += test/report/test_profile
