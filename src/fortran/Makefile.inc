EXTRA_DIST += src/fortran/generate.awk

# The module is a separate library, so that C programs do not link the Fortran runtime.
if FORTRAN
lib_LTLIBRARIES += libbindmap-fortran.la
libbindmap_fortran_la_SOURCES = src/fortran/bindmap.f90 src/fortran/buffer.h
nodist_libbindmap_fortran_la_SOURCES = src/fortran/shims.c
libbindmap_fortran_la_LIBADD = libbindmap-mpi.la libbindmap.la $(MPI_LIBS)
libbindmap_fortran_la_LDFLAGS = -version-info $(LIBRARY_VERSION)
AM_FCFLAGS = -Isrc/fortran
pkgconfig_DATA += pkgconfig/bindmap-fortran.pc

src/fortran/shims.c: src/fortran/generate.awk $(include_HEADERS) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) src/fortran && $(AWK) -v out=src/fortran -f $^
src/fortran/bindmap.lo: src/fortran/shims.c
CLEANFILES += src/fortran/shims.c src/fortran/declarations.inc src/fortran/procedures.inc

fortrandir = $(libdir)/bindmap/fortran
fortran_DATA = bindmap.mod
bindmap.mod: src/fortran/bindmap.lo ;
CLEANFILES += bindmap.mod
endif
