libcomm_la_SOURCES += src/comm/context.c
libcomm_la_SOURCES += src/comm/create.c
libcomm_la_SOURCES += src/comm/create.h
libcomm_la_SOURCES += src/comm/exchange.c
libcomm_la_SOURCES += src/comm/exchange.h
libcomm_la_SOURCES += src/comm/split.c
libcomm_la_SOURCES += src/comm/context.h
