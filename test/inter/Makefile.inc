check_PROGRAMS += test/inter/test_inter_map
test_inter_test_inter_map_LDADD = $(UNIT_LIBS)
TESTS += test/inter/test_inter_map

check_PROGRAMS += test/inter/job_bound test/inter/job_inter test/inter/job_spawn test/inter/job_split
test_inter_job_inter_LDFLAGS = -Wl,--wrap=PMPI_Sendrecv
TESTS += test/inter/bound.sh test/inter/fuzz.sh test/inter/inter.sh
EXTRA_DIST += test/inter/bound.sh test/inter/fuzz.sh test/inter/fuzz_wire.c test/inter/inter.sh test/inter/remote.h
