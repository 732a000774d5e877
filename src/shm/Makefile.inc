libcore_la_SOURCES += src/shm/segment.c src/shm/segment.h
