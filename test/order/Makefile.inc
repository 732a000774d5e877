check_PROGRAMS += test/order/test_cart
test_order_test_cart_LDADD = $(UNIT_LIBS)
TESTS += test/order/test_cart
