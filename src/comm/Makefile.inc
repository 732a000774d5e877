libcomm_la_SOURCES += src/comm/array.c src/comm/array.h src/comm/array_bcast.c

libcomm_la_SOURCES += src/comm/bridge.c src/comm/bridge.h src/comm/create.c src/comm/create.h \
	src/comm/exchange.c src/comm/exchange.h src/comm/inter.c src/comm/record.c \
	src/comm/record.h src/comm/split.c src/comm/status.c src/comm/status.h
libcomm_la_SOURCES += src/comm/mpi4.h src/comm/running.c src/comm/running.h
