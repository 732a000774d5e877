check_PROGRAMS += test/faults/job_churn test/faults/job_faults
test_faults_job_faults_SOURCES = test/faults/job_faults.c test/faults/inject.c test/faults/inject.h
injected = malloc calloc realloc strdup free tsearch __sched_cpualloc __sched_cpufree \
	hwloc_bitmap_alloc hwloc_bitmap_free hwloc_bitmap_set hwloc_topology_init \
	hwloc_topology_load hwloc_topology_destroy open read opendir stat fstat statvfs flock \
	posix_fallocate mmap getrandom sched_getaffinity gethostname
test_faults_job_faults_LDFLAGS = $(injected:%=-Wl,--wrap=%)
TESTS += test/faults/faults.sh
EXTRA_DIST += test/faults/faults.sh
