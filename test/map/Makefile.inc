check_PROGRAMS += test/map/test_nodes
test_map_test_nodes_LDADD = $(UNIT_LIBS)
TESTS += test/map/test_nodes

check_PROGRAMS += test/map/test_rankmap
test_map_test_rankmap_LDADD = $(UNIT_LIBS)
TESTS += test/map/test_rankmap

check_PROGRAMS += test/map/test_rows
test_map_test_rows_SOURCES = test/map/test_rows.c test/support/uneven.c test/support/uneven.h
test_map_test_rows_LDADD = $(UNIT_LIBS)
TESTS += test/map/test_rows

SLOW_TESTS += test/map/fuzz.sh
EXTRA_DIST += test/map/fuzz_wire.c
