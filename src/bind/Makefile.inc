libcore_la_SOURCES += \
	src/bind/describe.c \
	src/bind/describe.h
libcore_la_SOURCES += src/bind/board.c
libcore_la_SOURCES += src/bind/board.h
libcore_la_SOURCES += src/bind/collect.c
libcore_la_SOURCES += src/bind/collect.h
libcore_la_SOURCES += src/bind/create.c
libcore_la_SOURCES += src/bind/create.h
libcore_la_SOURCES += src/bind/exchange.c
libcore_la_SOURCES += src/bind/exchange.h
libcore_la_SOURCES += src/bind/groups.c
libcore_la_SOURCES += src/bind/groups.h
libcore_la_SOURCES += src/bind/host.c
libcore_la_SOURCES += src/bind/host.h
libcore_la_SOURCES += src/bind/process.h
libcore_la_SOURCES += src/bind/coupling.c
libcore_la_SOURCES += src/bind/coupling.h
