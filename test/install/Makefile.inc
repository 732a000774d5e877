TESTS += test/install/libraries.sh test/install/manual.sh
SLOW_TESTS += test/install/prefix.sh test/install/commands.sh
EXTRA_DIST += test/install/abi
