place_units = test/place/test_assign test/place/test_plan test/place/test_threads \
    test/place/test_view test/place/test_node test/place/test_even
check_PROGRAMS += $(place_units)
TESTS += $(place_units)
test_place_test_assign_LDADD = $(UNIT_LIBS)
test_place_test_even_LDADD = $(UNIT_LIBS)
test_place_test_node_LDADD = $(UNIT_LIBS)
test_place_test_plan_LDADD = $(UNIT_LIBS)
test_place_test_threads_LDADD = $(UNIT_LIBS)
test_place_test_view_LDADD = $(UNIT_LIBS)
EXTRA_DIST += test/place/fixture.h

check_PROGRAMS += test/place/job_phase
TESTS += test/place/plan.sh test/place/run.sh test/place/centres.sh test/place/claims.sh \
    test/place/threads.sh
SLOW_TESTS += test/place/bigbox.sh
EXTRA_DIST += test/place/common.sh test/place/omp_where.c test/place/omp_workers.c test/place/machines
