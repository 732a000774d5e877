libcore_la_SOURCES += src/shm/copies.c src/shm/copies.h src/shm/memory.c src/shm/memory.h
libcore_la_SOURCES += src/shm/segment.c src/shm/segment.h
libcore_la_SOURCES += src/shm/queue.c src/shm/queue.h src/shm/wait.c src/shm/wait.h
libcore_la_SOURCES += src/shm/fault.c src/shm/fault.h src/shm/queue_layout.h
