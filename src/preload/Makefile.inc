preload_flags = -module -avoid-version
EXTRA_DIST += src/preload/exports.map src/preload/route.map

# It goes into shells and scripts too, so it links libc alone, and no sanitizer.
lib_LTLIBRARIES += libbindmap-preload.la
libbindmap_preload_la_SOURCES = src/preload/calls.def src/preload/calls.h src/preload/paths.c \
	src/preload/paths.h src/preload/shim/entries.c src/preload/shim/loader.c \
	src/preload/shim/loader.h src/preload/shim/rebind.c src/preload/shim/rebind.h \
	src/preload/shim/shim.h src/preload/shim/symbols.c src/preload/shim/symbols.h
libbindmap_preload_la_CFLAGS = $(BM_CFLAGS)
libbindmap_preload_la_LDFLAGS = $(preload_flags) -Wl,--version-script=$(srcdir)/src/preload/exports.map
libbindmap_preload_la_LIBADD = -ldl

bindmap_main_SOURCES += src/preload/enable.c src/preload/enable.h src/preload/paths.c \
	src/preload/variables.h
bindmap_main_LDADD += -ldl

# What that loads at the first MPI call.
lib_LTLIBRARIES += libbindmap-interpose.la
libbindmap_interpose_la_SOURCES = src/preload/cart.c src/preload/fortran.c src/preload/fortran.h \
	src/preload/kin.c src/preload/kin.h src/preload/layers.h src/preload/links.c \
	src/preload/links.h src/preload/paths.c src/preload/peers.c src/preload/peers.h \
	src/preload/route.c src/preload/spawn.c src/preload/start.c src/preload/start.h \
	src/preload/stats.c src/preload/stats.h src/preload/dictionary.c src/preload/dictionary.h \
	src/preload/wrappers.c src/preload/yield.c src/preload/yield.h \
	src/preload/profile/clock.h src/preload/profile/gather.c src/preload/profile/gather.h \
	src/preload/profile/ledger.c src/preload/profile/ledger.h src/preload/profile/payload.c \
	src/preload/profile/payload.h src/preload/profile/record.c src/preload/profile/save.c \
	src/preload/profile/save.h
if MPI_OPENMPI
libbindmap_interpose_la_SOURCES += src/preload/fortran_spawn.c
endif
libbindmap_interpose_la_CPPFLAGS = $(AM_CPPFLAGS) -DBM_LIB_TO_BIN='"$(call path_from,$(libdir),$(bindir))"'
libbindmap_interpose_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libbindmap_interpose_la_LDFLAGS = $(preload_flags) -Wl,--version-script=$(srcdir)/src/preload/route.map
libbindmap_interpose_la_LIBADD = $(JOB_LIBS) -ldl
