libcore_la_SOURCES += src/launch/launcher.c src/launch/launcher.h
