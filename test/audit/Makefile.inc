TESTS += test/audit/check.sh test/audit/fixes.sh
