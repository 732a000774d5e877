libcore_la_SOURCES += \
	src/create/collect.c src/create/collect.h \
	src/create/create.c src/create/create.h \
	src/create/describe.c src/create/describe.h \
	src/create/exchange.c src/create/exchange.h \
	src/create/groups.c src/create/groups.h \
	src/create/local_machine.c src/create/local_machine.h \
	src/create/inter_map.c src/create/inter_map.h \
	src/create/node_segment.c src/create/node_segment.h \
	src/create/process.h
