pkginclude_HEADERS += include/bindmap/cart.h
libcore_la_SOURCES += src/order/cart.c src/order/grid.c src/order/grid.h src/order/seats.c \
	src/order/seats.h src/order/tiling.c src/order/tiling.h
