TESTS += test/audit/check.sh
SLOW_TESTS += test/audit/fixes.sh
