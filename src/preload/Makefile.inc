PRELOAD_LDFLAGS = -module -avoid-version -Wl,--version-script=$(srcdir)/src/preload/exports.map
EXTRA_DIST += src/preload/exports.map

# It goes into shells and scripts too, so it links libc alone, and no sanitizer.
lib_LTLIBRARIES += libbindmap-preload.la
libbindmap_preload_la_SOURCES = src/preload/shim.c src/preload/calls.def src/preload/calls.h \
	src/preload/loader.c src/preload/loader.h src/preload/paths.c src/preload/paths.h
libbindmap_preload_la_CFLAGS = $(BM_CFLAGS)
libbindmap_preload_la_LDFLAGS = $(PRELOAD_LDFLAGS)
libbindmap_preload_la_LIBADD = -ldl

bindmap_SOURCES += src/preload/paths.c src/preload/variables.h
bindmap_LDADD += -ldl

# What that loads at the first MPI call. Its entry points call one another directly.
lib_to_bin = $(shell realpath -ms --relative-to='$(libdir)' '$(bindir)')
lib_LTLIBRARIES += libbindmap-interpose.la
libbindmap_interpose_la_SOURCES = src/preload/wrappers.c src/preload/fortran.c \
	src/preload/fortran.h src/preload/kin.c src/preload/kin.h src/preload/paths.c \
	src/preload/spawn.c src/preload/start.c src/preload/stats.c src/preload/stats.h
if MPI_OPENMPI
libbindmap_interpose_la_SOURCES += src/preload/fortran_spawn.c
endif
libbindmap_interpose_la_CPPFLAGS = $(AM_CPPFLAGS) -DBM_LIB_TO_BIN='"$(lib_to_bin)"'
libbindmap_interpose_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libbindmap_interpose_la_LDFLAGS = $(PRELOAD_LDFLAGS) -Wl,-Bsymbolic-functions
libbindmap_interpose_la_LIBADD = $(JOB_LIBS) -ldl
