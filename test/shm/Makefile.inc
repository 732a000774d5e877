check_PROGRAMS += test/shm/test_segment
test_shm_test_segment_LDADD = $(UNIT_LIBS)
TESTS += test/shm/test_segment

TESTS += test/shm/model.sh
EXTRA_DIST += test/shm/model.sh test/shm/ring.pml
