pkginclude_HEADERS += include/bindmap/coll.h
libcomm_la_SOURCES += \
	src/coll/network/leaders.c src/coll/table.c src/coll/node/algorithms.h src/coll/node/flat_blocks.c \
	src/coll/budget.c src/coll/budget.h src/coll/data/buffer.c src/coll/data/buffer.h \
	src/coll/call.c src/coll/call.h src/coll/check.c src/coll/coll.h \
	src/coll/counts.c src/coll/data/copy_timer.c src/coll/data/copy_timer.h src/coll/state.c \
	src/coll/state.h src/coll/entry.c src/coll/node/pairing.h src/coll/node/flat_reduce.c \
	src/coll/data/gpu.c src/coll/data/gpu.h src/coll/data/kernel.c src/coll/data/kernel.h \
	src/coll/data/kernel_loops.h src/coll/library.c src/coll/data/reduction.c src/coll/data/reduction.h \
	src/coll/select/rules.c src/coll/select/rules.h src/coll/select/select.c src/coll/select/select.h \
	src/coll/node/slices.c src/coll/life.c src/coll/life.h src/coll/node/node.c \
	src/coll/node/node.h src/coll/node/tree_reduce.c src/coll/select/tiers.c src/coll/select/tiers.h \
	src/coll/data/types.c src/coll/data/types.h
