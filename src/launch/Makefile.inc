libcore_la_SOURCES += src/launch/launcher.c src/launch/launcher.h src/launch/identity.c \
	src/launch/identity.h src/launch/pmix.c src/launch/pmix.h src/launch/pmix_abi.h \
	src/launch/meeting.c src/launch/meeting.h src/launch/place_self.c src/launch/place_self.h
libcore_la_SOURCES += src/launch/hosts.c src/launch/hosts.h
libcore_la_SOURCES += src/launch/process.c src/launch/process.h src/launch/proxies.c \
	src/launch/proxies.h src/launch/claims.c src/launch/claims.h

# bindmap_create_pmix is kept out of libcore, so that only libbindmap and the Python package link
# PMIx, and neither the command nor the preload does.
noinst_LTLIBRARIES += libcreate-pmix.la
libcreate_pmix_la_CPPFLAGS = $(CORE_CPPFLAGS) $(PMIX_CFLAGS)
libcreate_pmix_la_LIBADD = $(PMIX_LIBS)
if PMIX
libcreate_pmix_la_SOURCES = src/launch/pmix_create.c src/launch/departure.c src/launch/departure.h
else
libcreate_pmix_la_SOURCES = src/launch/pmix_missing.c
libcreate_pmix_la_CPPFLAGS += -DBM_WHY_NO_PMIX='"$(WHY_NO_PMIX)"'
endif
libbindmap_la_LIBADD += libcreate-pmix.la
