check_PROGRAMS += test/topo/test_machine
test_topo_test_machine_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_machine

check_PROGRAMS += test/topo/test_mask
test_topo_test_mask_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_mask

check_PROGRAMS += test/topo/test_quota
test_topo_test_quota_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_quota
