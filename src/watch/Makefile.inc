libcore_la_SOURCES += src/watch/clock.h src/watch/groups.c src/watch/groups.h src/watch/link.c \
	src/watch/link.h src/watch/part.c src/watch/part.h src/watch/sample.c src/watch/sample.h \
	src/watch/slot.c src/watch/slot.h src/watch/threads.c src/watch/threads.h src/watch/waits.c \
	src/watch/waits.h src/watch/command.c src/watch/command.h
