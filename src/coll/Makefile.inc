pkginclude_HEADERS += include/bindmap/coll.h
libcomm_la_SOURCES += \
	src/coll/across.c src/coll/algorithms.c src/coll/algorithms.h src/coll/blocks.c \
	src/coll/budget.c src/coll/budget.h src/coll/buffer.c src/coll/buffer.h \
	src/coll/call.c src/coll/call.h src/coll/check.c src/coll/coll.h \
	src/coll/counts.c src/coll/courier.c src/coll/courier.h src/coll/engine.c \
	src/coll/engine.h src/coll/entry.c src/coll/exchange.h src/coll/flat.c \
	src/coll/gpu.c src/coll/gpu.h src/coll/kernel.c src/coll/kernel.h \
	src/coll/kernel_loops.h src/coll/library.c src/coll/reduction.c src/coll/reduction.h \
	src/coll/rules.c src/coll/rules.h src/coll/select.c src/coll/select.h \
	src/coll/slices.c src/coll/state.c src/coll/state.h src/coll/team.c \
	src/coll/team.h src/coll/tiered.c src/coll/tree.c src/coll/tree.h \
	src/coll/types.c src/coll/types.h
