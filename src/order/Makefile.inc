pkginclude_HEADERS += include/bindmap/cart.h
libcore_la_SOURCES += src/order/anneal.c src/order/anneal.h src/order/cart.c \
	 src/order/graph.c src/order/graph.h src/order/grid.c \
	src/order/grid.h src/order/hostfile.c src/order/hostfile.h src/order/improve.h \
	src/order/improve_nodes.c src/order/improve_local_ranks.c src/order/order.c src/order/order.h \
	src/order/partition.c src/order/partition.h src/order/recognise.c src/order/recognise.h \
	src/order/local_ranks.c src/order/local_ranks.h src/order/tiling.c src/order/tiling.h
