check_PROGRAMS += test/inter/test_coupling
test_inter_test_coupling_LDADD = $(UNIT_LIBS)
TESTS += test/inter/test_coupling
