libcore_la_SOURCES += \
	src/map/address_table.c src/map/address_table.h \
	src/map/bind_map.c src/map/bind_map.h \
	src/map/job_table.c src/map/job_table.h \
	src/map/job_table_build.c \
	src/map/layout.c src/map/layout.h \
	src/map/map.c src/map/map.h \
	src/map/query.c \
	src/map/rankmap.c src/map/rankmap.h \
	src/map/upid.c \
	src/map/wire.c src/map/wire.h
