pkginclude_HEADERS += include/bindmap/coll.h

node_sources = \
	src/coll/node/algorithms.h src/coll/node/barrier.c src/coll/node/bcast.c \
	src/coll/node/bundle.c src/coll/node/bundle.h src/coll/node/flat_allgather.c \
	src/coll/node/flat_blocks.c src/coll/node/flat_reduce.c src/coll/node/node.c \
	src/coll/node/node.h src/coll/node/slices.c src/coll/node/streams.c src/coll/node/streams.h \
	src/coll/node/tree_allgather.c src/coll/node/tree_blocks.c src/coll/node/tree_reduce.c \
	src/coll/node/tree_scan.c
libcomm_la_SOURCES += $(node_sources) \
	src/coll/call/args.c src/coll/call/args.h src/coll/call/buffer.c src/coll/call/buffer.h \
	src/coll/call/call.c src/coll/call/call.h src/coll/call/describe.c src/coll/call/steps.h \
	src/coll/call/error.c src/coll/call/fast.h src/coll/call/library.c \
	src/coll/call/messages.c src/coll/call/reduction.c \
	src/coll/call/reduction.h src/coll/call/stage.c \
	src/coll/collectives.def src/coll/outcome.c src/coll/outcome.h src/coll/data/copy_timer.c \
	src/coll/data/copy_timer.h src/coll/data/gpu.c src/coll/data/gpu.h src/coll/data/kernel.c \
	src/coll/data/kernel.h src/coll/data/kernel_loops.h src/coll/data/derived_types.c \
	src/coll/data/types.c src/coll/data/types.h \
	src/coll/network/algorithms.h src/coll/network/bundles.c src/coll/network/direct.c \
	src/coll/network/doubling.c \
	src/coll/network/fixed_order.c src/coll/network/transport.c src/coll/network/transport.h \
	src/coll/network/members.c src/coll/network/members.h src/coll/network/chunks.c \
	src/coll/network/chunks.h src/coll/network/pipeline.c src/coll/network/run.c \
	src/coll/network/run.h src/coll/network/scan.c src/coll/network/node_stage.c \
	src/coll/select/rules.c src/coll/select/rules.h src/coll/select/select.c \
	src/coll/select/select.h src/coll/select/tree.c src/coll/select/tree.h \
	src/coll/setup/join.c src/coll/setup/join.h src/coll/setup/lifecycle.c src/coll/setup/lifecycle.h \
	src/coll/setup/pool.c src/coll/setup/pool.h src/coll/setup/scope.c src/coll/setup/scope.h \
	src/coll/setup/state.h src/coll/table.h

# The code that runs inside a node. A test and a benchmark compile it with flags of their own.
queue_sources = $(node_sources) src/coll/data/copy_timer.c src/coll/data/kernel.c \
	src/shm/fault.c src/shm/queue.c src/shm/wait.c
