check_PROGRAMS += test/order/test_cart
test_order_test_cart_LDADD = $(UNIT_LIBS)
TESTS += test/order/test_cart

check_PROGRAMS += test/order/job_grid
test_order_job_grid_LDADD = $(MPI_LIBS)
TESTS += test/order/order.sh test/order/profile.sh
TESTS += test/order/hosts.sh test/order/monitoring.sh

check_PROGRAMS += test/order/print_command
test_order_print_command_SOURCES = test/order/print_command.c src/cli/render/suggest.c \
	src/cli/render/phrases.c
test_order_print_command_LDADD = libcore.la -lm
TESTS += test/order/suggest.sh

SLOW_TESTS += test/order/fuzz.sh test/order/slurm.sh test/order/launchers.sh
EXTRA_DIST += test/order/common.sh test/order/fuzz_traffic.c test/order/order1.json \
	test/order/profile1.json
