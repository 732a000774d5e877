check_PROGRAMS += test/coll/test_kernels test/coll/test_threads test/coll/test_tree
TESTS += test/coll/test_kernels test/coll/test_threads test/coll/test_tree
test_coll_test_kernels_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
test_coll_test_threads_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
test_coll_test_tree_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)

# test_threads once more, under ThreadSanitizer, which cannot be combined with the other sanitizers.
if !SANITIZERS
check_PROGRAMS += test/coll/test_races
TESTS += test/coll/test_races
test_coll_test_races_SOURCES = test/coll/test_threads.c $(queue_sources)
test_coll_test_races_CFLAGS = $(AM_CFLAGS) -fsanitize=thread
test_coll_test_races_LDADD = $(UNIT_LIBS)
endif

# These run under the preload, and export the PMPI functions that job.h defines. job_types also
# links the library, to ask it about datatypes.
check_PROGRAMS += test/coll/job_arguments test/coll/job_gpu test/coll/job_lifecycle \
	test/coll/job_types
test_coll_job_arguments_LDADD = $(MPI_LIBS) -ldl
test_coll_job_arguments_LDFLAGS = -export-dynamic
test_coll_job_gpu_LDADD = $(MPI_LIBS) -ldl
test_coll_job_gpu_LDFLAGS = -export-dynamic
test_coll_job_lifecycle_LDADD = $(MPI_LIBS) -ldl -lpthread
test_coll_job_lifecycle_LDFLAGS = -export-dynamic
test_coll_job_types_LDADD = $(JOB_LIBS) -ldl
test_coll_job_types_LDFLAGS = -export-dynamic

check_PROGRAMS += test/coll/job_library
TESTS += test/coll/cases.sh
SLOW_TESTS += test/coll/large.sh
EXTRA_DIST += test/coll/job.h test/coll/threads.h test/coll/two-nics.xml \
	test/coll/mock_gpu.c

check_PROGRAMS += test/coll/test_rules
test_coll_test_rules_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
TESTS += test/coll/test_rules
SLOW_TESTS += test/coll/fuzz.sh
EXTRA_DIST += test/coll/fuzz_rules.c test/coll/format1.rules
