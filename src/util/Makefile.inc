libcore_la_SOURCES += \
	src/util/array.h \
	src/util/bytes.h \
	src/util/cgroup.c \
	src/util/cgroup.h \
	src/util/dictionary.c \
	src/util/dictionary.h \
	src/util/error.c \
	src/util/error.h \
	src/util/file.c \
	src/util/file.h \
	src/util/hash.c \
	src/util/hash.h \
	src/util/lines.c \
	src/util/lines.h \
	src/util/settings.c \
	src/util/settings.h \
	src/util/socket.c \
	src/util/socket.h
