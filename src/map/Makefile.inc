libcore_la_SOURCES += \
	src/map/census.c \
	src/map/census.h \
	src/map/census_build.c \
	src/map/layout.c \
	src/map/layout.h \
	src/map/map.c \
	src/map/map.h \
	src/map/query.c \
	src/map/rankmap.c \
	src/map/rankmap.h \
	src/map/shape.c \
	src/map/shape.h \
	src/map/table.c \
	src/map/table.h \
	src/map/upid.c
libcore_la_SOURCES += src/map/wire.c
libcore_la_SOURCES += src/map/wire.h
