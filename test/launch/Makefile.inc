if PMIX
# -rpath makes libtool build a shared library, which is never installed.
check_LTLIBRARIES += test/launch/libpmix.la
test_launch_libpmix_la_SOURCES = test/launch/mock_pmix.c test/launch/mock_pmix.h
test_launch_libpmix_la_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
test_launch_libpmix_la_LDFLAGS = -version-info 2 -rpath /nowhere
check_PROGRAMS += test/launch/test_server_topology
test_launch_test_server_topology_LDADD = test/launch/libpmix.la $(UNIT_LIBS)
TESTS += test/launch/test_server_topology
endif

check_PROGRAMS += test/launch/job_joined test/launch/job_pmix test/launch/pmix_only
test_launch_job_pmix_SOURCES = test/launch/job_pmix.c test/launch/late_finalize.c
test_launch_job_pmix_LDADD = libcreate-pmix.la $(JOB_LIBS) -ldl
test_launch_pmix_only_SOURCES = test/launch/pmix_only.c test/launch/late_finalize.c
test_launch_pmix_only_LDADD = libbindmap.la -ldl
TESTS += test/launch/pmix.sh test/launch/launchers.sh test/launch/meeting.sh
SLOW_TESTS += test/launch/slurm.sh test/launch/intel.sh test/launch/proxies.sh
