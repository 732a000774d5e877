TESTS += test/install/libraries.sh test/install/manual.sh
SLOW_TESTS += test/install/prefix.sh test/install/commands.sh
EXTRA_DIST += test/install/abi test/install/looker.c

# This script needs several builds, so only the stages of scripts/test for back ends run it.
EXTRA_DIST += test/install/backends.sh
.PHONY: list-backend-tests
list-backend-tests:
	@echo test/install/backends.sh
