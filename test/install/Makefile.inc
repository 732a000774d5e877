install_tests = test/install/prefix.sh test/install/libraries.sh test/install/manual.sh
TESTS += $(install_tests)
EXTRA_DIST += $(install_tests) test/install/abi
