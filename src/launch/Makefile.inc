libcore_la_SOURCES += src/launch/launcher.c src/launch/launcher.h src/launch/identity.c \
	src/launch/identity.h src/launch/pmix.c src/launch/pmix.h src/launch/pmix_create.c \
	src/launch/meeting.c src/launch/meeting.h src/launch/place_self.c src/launch/place_self.h
libcore_la_SOURCES += src/launch/hosts.c src/launch/hosts.h
libcore_la_SOURCES += src/launch/process.c src/launch/process.h src/launch/proxies.c \
	src/launch/proxies.h src/launch/claims.c src/launch/claims.h
