check_PROGRAMS += test/launch/test_server_topology
test_launch_test_server_topology_LDADD = $(UNIT_LIBS)
TESTS += test/launch/test_server_topology

check_PROGRAMS += test/launch/job_pmix test/launch/pmix_only
test_launch_pmix_only_LDADD = libbindmap.la
TESTS += test/launch/pmix.sh test/launch/launchers.sh test/launch/meeting.sh
SLOW_TESTS += test/launch/slurm.sh test/launch/intel.sh test/launch/proxies.sh
