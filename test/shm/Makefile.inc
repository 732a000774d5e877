check_PROGRAMS += test/shm/test_segment
test_shm_test_segment_LDADD = $(UNIT_LIBS)
TESTS += test/shm/test_segment

SLOW_TESTS += test/shm/model.sh
EXTRA_DIST += test/shm/ring.pml
