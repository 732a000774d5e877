check_PROGRAMS += test/lend/test_choose test/lend/job_lend
test_lend_test_choose_LDADD = $(UNIT_LIBS)

# This program stands for a user's, and so links nothing of bindmap.
test_lend_job_lend_LDADD = $(MPI_LIBS)

TESTS += test/lend/test_choose test/lend/lend.sh
SLOW_TESTS += test/lend/runtimes.sh test/lend/bigbox.sh
EXTRA_DIST += test/lend/common.sh test/lend/openblas.c
