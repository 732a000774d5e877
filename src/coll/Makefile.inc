pkginclude_HEADERS += include/bindmap/coll.h

# Some tests compile these by themselves.
node_sources = \
	src/coll/node/flat_barrier.c src/coll/node/flat_bcast.c src/coll/node/flat_blocks.c \
	src/coll/node/flat_reduce.c src/coll/node/node.c src/coll/node/node.h \
	src/coll/node/pairing.h src/coll/node/slices.c src/coll/node/tree_barrier.c \
	src/coll/node/tree_bcast.c src/coll/node/tree_reduce.c
libcomm_la_SOURCES += $(node_sources) \
	src/coll/algorithms.c src/coll/algorithms.h src/coll/budget.c src/coll/budget.h \
	src/coll/call.c src/coll/call.h src/coll/collectives.def src/coll/counts.c src/coll/counts.h \
	src/coll/data/buffer.c src/coll/data/buffer.h src/coll/data/copy_timer.c \
	src/coll/data/copy_timer.h src/coll/data/gpu.c src/coll/data/gpu.h src/coll/data/kernel.c \
	src/coll/data/kernel.h src/coll/data/kernel_loops.h src/coll/data/reduction.c \
	src/coll/data/reduction.h src/coll/data/types.c src/coll/data/types.h src/coll/host.c \
	src/coll/host.h src/coll/library.c src/coll/life.c src/coll/life.h \
	src/coll/network/leaders.c src/coll/select/rules.c src/coll/select/rules.h \
	src/coll/select/select.c src/coll/select/select.h src/coll/select/tiers.c \
	src/coll/select/tiers.h src/coll/stage.c src/coll/stage.h src/coll/state.c src/coll/state.h \
	src/coll/table.h
