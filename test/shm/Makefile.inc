check_PROGRAMS += test/shm/test_copies test/shm/test_memory
test_shm_test_copies_LDADD = $(UNIT_LIBS)
test_shm_test_memory_LDADD = $(UNIT_LIBS)
TESTS += test/shm/test_copies test/shm/test_memory

check_PROGRAMS += test/shm/test_segment
test_shm_test_segment_LDADD = $(UNIT_LIBS)
TESTS += test/shm/test_segment

SLOW_TESTS += test/shm/model.sh
EXTRA_DIST += test/shm/queue.pml
