check_PROGRAMS += test/core/test_machine
test_core_test_machine_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_machine

check_PROGRAMS += test/core/test_mask
test_core_test_mask_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_mask

check_PROGRAMS += test/core/test_nodes
test_core_test_nodes_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_nodes

check_PROGRAMS += test/core/test_rankmap
test_core_test_rankmap_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_rankmap

check_PROGRAMS += test/core/test_rows
test_core_test_rows_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_rows

check_PROGRAMS += test/core/test_segment
test_core_test_segment_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_segment

test_core_test_rows_SOURCES = test/core/test_rows.c test/core/uneven.c test/core/uneven.h
EXTRA_DIST += test/core/random.h test/core/unit.h
