# A library of its own, which keeps the Fortran runtime out of C programs.
if FORTRAN
lib_LTLIBRARIES += libbindmap-fortran.la
libbindmap_fortran_la_SOURCES = src/fortran/bindmap.f90 src/fortran/handles.c
libbindmap_fortran_la_LIBADD = libbindmap-mpi.la libbindmap.la $(MPI_LIBS)
libbindmap_fortran_la_LDFLAGS = -version-info $(LIBRARY_VERSION)
pkgconfig_DATA += pkgconfig/bindmap-fortran.pc

fortrandir = $(libdir)/bindmap/fortran
fortran_DATA = bindmap.mod
bindmap.mod: src/fortran/bindmap.lo ;
CLEANFILES += bindmap.mod
endif
