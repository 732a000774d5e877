check_PROGRAMS += test/watch/test_waits test/watch/test_groups test/watch/job_troubles \
	test/watch/job_hangs test/watch/job_groups
test_watch_test_waits_LDADD = $(UNIT_LIBS)
test_watch_test_groups_LDADD = $(UNIT_LIBS)

# These programs stand for a user's, and so link nothing of bindmap.
test_watch_job_troubles_LDADD = $(MPI_LIBS)
test_watch_job_hangs_LDADD = $(MPI_LIBS)
test_watch_job_hangs_CFLAGS = $(AM_CFLAGS) -g -fno-optimize-sibling-calls
test_watch_job_groups_LDADD = $(MPI_LIBS)

TESTS += test/watch/test_waits test/watch/test_groups test/watch/record.sh
SLOW_TESTS += test/watch/hangs.sh test/watch/parts.sh test/watch/troubles.sh
EXTRA_DIST += test/watch/common.sh test/watch/hang.F90

# troubles.sh needs the CPUs to itself, so it runs after all other tests.
test/watch/troubles.log: | $(filter-out test/watch/troubles.log,$(TEST_LOGS))
