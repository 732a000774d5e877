TESTS += test/install/libraries.sh test/install/manual.sh
SLOW_TESTS += test/install/prefix.sh test/install/commands.sh test/install/backends.sh
EXTRA_DIST += test/install/abi test/install/looker.c
