TESTS += test/audit/check.sh
