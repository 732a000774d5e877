check_PROGRAMS += test/create/test_inter_map
test_create_test_inter_map_LDADD = $(UNIT_LIBS)
TESTS += test/create/test_inter_map

check_PROGRAMS += test/create/job_churn test/create/job_faults
test_create_job_faults_SOURCES = test/create/job_faults.c test/support/inject.c
injected = malloc calloc realloc strdup free tsearch __sched_cpualloc __sched_cpufree \
	hwloc_bitmap_alloc hwloc_bitmap_free hwloc_bitmap_set hwloc_topology_init \
	hwloc_topology_load hwloc_topology_destroy open read opendir stat fstat statvfs flock \
	posix_fallocate mmap getrandom sched_getaffinity gethostname
test_create_job_faults_LDADD = $(JOB_LIBS) -ldl
test_create_job_faults_LDFLAGS = $(injected:%=-Wl,--wrap=%)
test_create_job_churn_LDFLAGS = -Wl,--wrap=posix_fallocate
TESTS += test/create/faults.sh test/create/kills.sh
