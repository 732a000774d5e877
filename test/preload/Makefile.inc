# Programs that stand for a user's, and so link nothing of ours.
check_PROGRAMS += test/preload/job_calls test/preload/job_spawn test/preload/plugin_host
test_preload_job_calls_LDADD = $(MPI_LIBS)
test_preload_job_spawn_LDADD = $(MPI_LIBS)
test_preload_plugin_host_LDADD = -ldl

preload_scripts = test/preload/run.sh test/preload/languages.sh test/preload/spawn.sh \
	test/preload/programs.sh
TESTS += $(preload_scripts)
EXTRA_DIST += $(preload_scripts) test/preload/common.sh test/preload/calls.h \
	test/preload/calls.F90 \
	test/preload/programs
