check_PROGRAMS += test/comm/job_array test/comm/job_array_memory
test_comm_job_array_memory_LDFLAGS = -Wl,--wrap=madvise
TESTS += test/comm/array.sh
SLOW_TESTS += test/comm/array_large.sh

check_PROGRAMS += test/comm/job_map test/comm/job_openmp test/comm/job_sessions test/comm/job_threads
test_comm_job_map_LDFLAGS = -Wl,--wrap=hwloc_topology_load
test_comm_job_openmp_CFLAGS = $(AM_CFLAGS) -fopenmp
TESTS += test/comm/map.sh

check_PROGRAMS += test/comm/job_bound test/comm/job_inter test/comm/job_spawn test/comm/job_split
test_comm_job_inter_LDFLAGS = -Wl,--wrap=PMPI_Sendrecv
TESTS += test/comm/bound.sh test/comm/inter.sh
