# The tests of the stages in scripts/systems.sh, and the test programs that those stages build. The
# scripts of this folder suit only their own stage's build, so they are not in TESTS.
system_stages = minimal versions rhel8 aarch64
EXTRA_DIST += $(system_stages:%=test/systems/%.sh) test/systems/call_site.c \
	test/systems/signing_binding.c

minimal_tests = test/systems/minimal.sh test/launch/pmix.sh test/preload/callers.sh \
	test/install/libraries.sh
minimal_programs = test/launch/job_joined test/launch/pmix_only test/preload/job_calls \
	test/preload/plugin_loader test/coll/job_types

versions_tests = test/systems/versions.sh test/launch/pmix.sh test/launch/test_server_topology \
	test/install/libraries.sh
versions_programs = test/launch/job_joined test/launch/job_pmix test/launch/pmix_only \
	test/launch/test_server_topology

# ThreadSanitizer's library needs this system's glibc, and does not run under qemu-user.
portable_tests = $(filter-out $(SLOW_TESTS) test/coll/test_races,$(TESTS))

rhel8_tests = test/systems/rhel8.sh $(portable_tests)
rhel8_programs = $(filter-out test/coll/test_races,$(check_PROGRAMS))

aarch64_tests = test/systems/aarch64.sh $(filter-out %.sh,$(portable_tests))
aarch64_programs = $(filter-out %.sh,$(aarch64_tests)) test/preload/job_calls \
	test/preload/plugin_loader test/coll/job_types test/coll/job_library test/comm/job_array

.PHONY: $(system_stages:%=list-%-tests) $(system_stages:%=list-%-programs)
$(system_stages:%=list-%-tests) $(system_stages:%=list-%-programs):
	@printf '%s\n' $($(subst -,_,$(@:list-%=%)))
