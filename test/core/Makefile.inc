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

check_PROGRAMS += test/core/test_server_topology
test_core_test_server_topology_LDADD = $(UNIT_LIBS)
TESTS += test/core/test_server_topology

check_PROGRAMS += test/core/job_map test/core/job_openmp test/core/job_pmix test/core/pmix_only
check_PROGRAMS += test/core/job_sessions test/core/job_threads
test_core_job_map_LDFLAGS = -Wl,--wrap=hwloc_topology_load
test_core_job_openmp_CFLAGS = $(AM_CFLAGS) -fopenmp
test_core_pmix_only_LDADD = libbindmap.la
TESTS += test/core/map.sh test/core/pmix.sh
EXTRA_DIST += test/core/job.h test/core/session.h test/core/map.sh test/core/pmix.sh
