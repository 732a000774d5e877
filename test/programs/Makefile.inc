# These programs stand for a user's, and so link nothing of bindmap.
check_LTLIBRARIES += test/programs/libsample.la
test_programs_libsample_la_SOURCES = \
	test/programs/elements.h test/programs/plan.h test/programs/sample.h test/programs/buffer.h \
	test/programs/elements.c test/programs/plan.c test/programs/sample.c test/programs/buffer.c
test_programs_libsample_la_LIBADD = $(MPI_LIBS)

check_PROGRAMS += test/programs/job_generated test/programs/job_habits test/programs/job_mistakes \
	test/programs/job_random test/programs/job_bits
test_programs_job_generated_LDADD = test/programs/libsample.la
test_programs_job_habits_LDADD = test/programs/libsample.la -lm -lpthread
test_programs_job_mistakes_LDADD = test/programs/libsample.la
test_programs_job_random_LDADD = test/programs/libsample.la
test_programs_job_bits_LDADD = $(MPI_LIBS) -lm

check_PROGRAMS += test/programs/job_failures
test_programs_job_failures_SOURCES = test/programs/job_failures.c test/support/inject.c
test_programs_job_failures_CPPFLAGS = $(AM_CPPFLAGS) -DINJECT_INTO_PRELOAD
test_programs_job_failures_LDADD = test/programs/libsample.la -ldl
test_programs_job_failures_LDFLAGS = -export-dynamic

# job_refresh calls the library, and so links it.
check_PROGRAMS += test/programs/job_refresh

TESTS += test/programs/generated.sh test/programs/habits.sh test/programs/mistakes.sh \
	test/programs/random.sh
SLOW_TESTS += test/programs/failures.sh test/programs/layouts.sh test/programs/bits.sh
EXTRA_DIST += test/programs/common.sh
