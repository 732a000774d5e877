# Programs that stand for a user's, and so link nothing of ours.
check_PROGRAMS += test/preload/job_calls test/preload/job_spawn test/preload/plugin_host
test_preload_job_calls_LDADD = $(MPI_LIBS)
test_preload_job_spawn_LDADD = $(MPI_LIBS)
test_preload_plugin_host_LDADD = -ldl

TESTS += test/preload/run.sh test/preload/languages.sh test/preload/spawn.sh
SLOW_TESTS += test/preload/programs.sh
EXTRA_DIST += test/preload/common.sh test/preload/collectives.h test/preload/calls.F90 \
	test/preload/programs
