check_PROGRAMS += test/coll/test_kernels test/coll/test_threads test/coll/test_tree
TESTS += test/coll/test_kernels test/coll/test_threads test/coll/test_tree
test_coll_test_kernels_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
test_coll_test_threads_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
test_coll_test_tree_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)

# The rings and the algorithms once more, under ThreadSanitizer, which excludes the others.
if !SANITIZERS
check_PROGRAMS += test/coll/test_races
TESTS += test/coll/test_races
test_coll_test_races_SOURCES = test/coll/test_threads.c $(queue_sources)
test_coll_test_races_CFLAGS = $(AM_CFLAGS) -fsanitize=thread
test_coll_test_races_LDADD = $(UNIT_LIBS)
endif

check_PROGRAMS += test/coll/job_arguments test/coll/job_gpu test/coll/job_types test/coll/job_cached \
	test/coll/job_lifecycle
TESTS += test/coll/cases.sh
SLOW_TESTS += test/coll/large.sh
EXTRA_DIST += test/coll/calls.h test/coll/common.sh test/coll/job.h test/coll/random.h \
	test/coll/threads.h test/coll/two-nics.xml test/coll/mock_gpu.c

check_PROGRAMS += test/coll/test_rules
test_coll_test_rules_LDADD = $(JOB_LIBS) $(CMOCKA_LIBS)
TESTS += test/coll/test_rules
SLOW_TESTS += test/coll/fuzz.sh
EXTRA_DIST += test/coll/fuzz_rules.c test/coll/format1.rules
