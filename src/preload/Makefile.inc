PRELOAD_LDFLAGS = -module -avoid-version -Wl,--version-script=$(srcdir)/src/preload/exports.map
EXTRA_DIST += src/preload/exports.map

# It goes into shells and scripts too, so it links libc alone, and no sanitizer.
lib_LTLIBRARIES += libbindmap-preload.la
libbindmap_preload_la_SOURCES = src/preload/shim.c src/preload/entries.h src/preload/loader.c \
	src/preload/loader.h src/preload/paths.c src/preload/paths.h
libbindmap_preload_la_CFLAGS = $(BM_CFLAGS)
libbindmap_preload_la_LDFLAGS = $(PRELOAD_LDFLAGS)
libbindmap_preload_la_LIBADD = -ldl

bindmap_SOURCES += src/preload/paths.c src/preload/variables.h
bindmap_LDADD += -ldl
