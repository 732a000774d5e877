check_PROGRAMS += test/order/test_cart
test_order_test_cart_LDADD = $(UNIT_LIBS)
TESTS += test/order/test_cart

check_PROGRAMS += test/order/job_grid
test_order_job_grid_LDADD = $(MPI_LIBS)
TESTS += test/order/order.sh test/order/profile.sh test/order/launchers.sh
SLOW_TESTS += test/order/fuzz.sh
EXTRA_DIST += test/order/common.sh test/order/fuzz_traffic.c test/order/order1.json \
	test/order/profile1.json
