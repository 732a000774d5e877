libcore_la_SOURCES += src/launch/launcher.c src/launch/launcher.h
libcore_la_SOURCES += src/launch/identity.c
libcore_la_SOURCES += src/launch/identity.h
libcore_la_SOURCES += src/launch/pmix.c
libcore_la_SOURCES += src/launch/pmix.h
libcore_la_SOURCES += src/launch/pmix_create.c
