check_PROGRAMS += test/topo/test_machine
test_topo_test_machine_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_machine

check_PROGRAMS += test/topo/test_hwloc_version
test_topo_test_hwloc_version_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_hwloc_version

check_PROGRAMS += test/topo/test_mask
test_topo_test_mask_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_mask

check_PROGRAMS += test/topo/test_quota
test_topo_test_quota_LDADD = $(UNIT_LIBS)
TESTS += test/topo/test_quota

# The machine descriptions that the tests of several folders run on. The index is written last.
check_DATA += test/machines/index
CLEANFILES += test/machines/index test/machines/*.xml
test/machines/index: test/tools/machines.py
	$(AM_V_GEN)python3 $(srcdir)/test/tools/machines.py test/machines
