libcore_la_SOURCES += \
	src/create/describe.c \
	src/create/describe.h
libcore_la_SOURCES += src/create/node_segment.c
libcore_la_SOURCES += src/create/node_segment.h
libcore_la_SOURCES += src/create/collect.c
libcore_la_SOURCES += src/create/collect.h
libcore_la_SOURCES += src/create/create.c
libcore_la_SOURCES += src/create/create.h
libcore_la_SOURCES += src/create/exchange.c
libcore_la_SOURCES += src/create/exchange.h
libcore_la_SOURCES += src/create/groups.c
libcore_la_SOURCES += src/create/groups.h
libcore_la_SOURCES += src/create/host.c
libcore_la_SOURCES += src/create/host.h
libcore_la_SOURCES += src/create/process.h
libcore_la_SOURCES += src/create/inter_map.c
libcore_la_SOURCES += src/create/inter_map.h
