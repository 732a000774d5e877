# These programs stand for a user's, and so link nothing of bindmap.
check_PROGRAMS += test/preload/job_calls test/preload/job_spawn test/preload/plugin_loader \
	test/preload/job_cart test/preload/job_traffic test/preload/job_yield test/preload/job_corners
test_preload_job_corners_LDADD = $(MPI_LIBS)
test_preload_job_cart_LDADD = $(MPI_LIBS)
test_preload_job_traffic_LDADD = $(MPI_LIBS)
test_preload_job_yield_LDADD = $(MPI_LIBS)
test_preload_job_yield_LDFLAGS = -export-dynamic
test_preload_job_calls_LDADD = $(MPI_LIBS)
test_preload_job_spawn_LDADD = $(MPI_LIBS)
test_preload_plugin_loader_LDADD = -ldl

TESTS += test/preload/run.sh test/preload/languages.sh test/preload/spawn.sh \
	test/preload/tools.sh test/preload/profile.sh test/preload/yield.sh test/preload/reorder.sh \
	test/preload/callers.sh
SLOW_TESTS += test/preload/programs.sh test/preload/eztrace.sh test/preload/scalapack.sh \
	test/preload/passed.sh test/preload/corners.sh test/preload/aside.sh
EXTRA_DIST += test/preload/common.sh test/preload/collectives.h test/preload/calls.F90 \
	test/preload/traffic.F90 test/preload/starter.c test/preload/tool.c test/preload/programs test/preload/passed \
	test/preload/callers
