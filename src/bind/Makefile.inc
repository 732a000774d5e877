libcore_la_SOURCES += \
	src/bind/describe.c \
	src/bind/describe.h
