TESTS += test/audit/check.sh
EXTRA_DIST += test/audit/check.sh
