# One Makefile for the whole tree. Each folder's Makefile.inc appends to the variables below;
# docs/development.md has examples.
ACLOCAL_AMFLAGS = -I m4

CORE_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/src $(HWLOC_CFLAGS)
AM_CPPFLAGS = $(CORE_CPPFLAGS) -I$(top_srcdir)/test $(MPI_CFLAGS) -DBM_ABI_IS_$(MPI_ABI) \
	$(JANSSON_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(BM_CFLAGS) $(SANITIZER_FLAGS)

# A program links as an MPI job unless it sets its own _LDADD.
JOB_LIBS = libcomm.la libcore.la $(MPI_LIBS)
UNIT_LIBS = libcore.la $(CMOCKA_LIBS)
LDADD = $(JOB_LIBS)

# The command, the preload library and the tests link these two convenience libraries, so they can
# call every internal bm_* function. libcore needs no MPI, and libcomm holds the code that does.
# It leaves MPI_LIBS to its users, since a back end's modules must not name an MPI library.
noinst_LTLIBRARIES = libcore.la libcomm.la
libcore_la_SOURCES =
libcore_la_CPPFLAGS = $(CORE_CPPFLAGS)
libcore_la_LIBADD = $(HWLOC_LIBS)
libcomm_la_SOURCES =
libcomm_la_LIBADD = $(HWLOC_LIBS)

# current:revision:age; see "Changing the interface" in docs/development.md.
LIBRARY_VERSION = 0:1:0
lib_LTLIBRARIES = libbindmap.la libbindmap-mpi.la
libbindmap_la_SOURCES =
libbindmap_la_LIBADD = libcore.la
libbindmap_la_LDFLAGS = -version-info $(LIBRARY_VERSION) \
	-Wl,--version-script=$(srcdir)/src/public.map -Wl,--version-script=private.map
EXTRA_libbindmap_la_DEPENDENCIES = src/public.map private.map
libbindmap_mpi_la_SOURCES =
libbindmap_mpi_la_LIBADD = libcomm.la libbindmap.la $(MPI_LIBS)
libbindmap_mpi_la_LDFLAGS = -version-info $(LIBRARY_VERSION) \
	-Wl,--version-script=$(srcdir)/src/public.map
EXTRA_libbindmap_mpi_la_DEPENDENCIES = src/public.map

# libbindmap also exports exactly the bm_* names that libbindmap-mpi uses, under a symbol version
# that keeps the libraries of two releases from being mixed.
private.map: libcomm.la
	$(AM_V_GEN)$(NM) -gP .libs/libcomm.a | $(AWK) ' \
	    $$1 ~ /^bm_/ { if ($$2 == "U") used[$$1]; else own[$$1] } \
	    END { for (name in used) if (!(name in own)) print "    " name ";" }' | sort | \
	    { echo 'BINDMAP_PRIVATE_$(VERSION) {'; cat; echo '};'; } >$@

pkgconfig_DATA = pkgconfig/bindmap.pc pkgconfig/bindmap-mpi.pc

# Relative paths let an installed tree find its parts after it has been moved.
path_from = $(shell realpath -ms --relative-to='$(1)' '$(2)')
lib_paths = -DBM_LIBDIR='"$(libdir)"' -DBM_TO_LIB='"$(call path_from,$(1),$(libdir))"' \
	-DBM_BACKENDS='"$(backends)"'

# A back end is the modules that are compiled for one ABI of MPI; see src/preload/backend/backend.h.
# The build tree gets the same folder beside its preload library, as a link.
backends = bindmap/backends-$(VERSION)
backenddir = $(libdir)/$(backends)/$(MPI_ABI)
MODULE_FLAGS = -module -avoid-version

# Automake's own rules would install the linkable libraries along with the modules. So the modules
# are noinst libraries, which -rpath makes shared, and the rules below install them.
backend_modules =
BACKEND_FLAGS = $(MODULE_FLAGS) -rpath $(backenddir)
noinst_LTLIBRARIES += $(backend_modules)

.PHONY: backend install-backend uninstall-backend
backend: $(backend_modules)
install-exec-local: install-backend
install-backend: backend
	$(MKDIR_P) "$(DESTDIR)$(backenddir)"
	$(INSTALL_PROGRAM) $(backend_modules:%.la=.libs/%.so) "$(DESTDIR)$(backenddir)"
uninstall-local: uninstall-backend
uninstall-backend:
	rm -rf "$(DESTDIR)$(backenddir)"

all-local: | .libs/$(backends)/$(MPI_ABI)
.libs/$(backends)/$(MPI_ABI):
	$(AM_V_at)rm -rf $(@D) && $(MKDIR_P) $(@D) && ln -s ../.. $@

include_HEADERS =
pkginclude_HEADERS =
noinst_HEADERS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
TESTS =
BENCHMARKS =
EXTRA_PROGRAMS = $(BENCHMARKS)
CLEANFILES = $(BENCHMARKS) private.map
DISTCLEANFILES = mpi-flags
EXTRA_DIST = README.md CHANGELOG.md autogen.sh docs scripts .clang-format .clang-tidy .shellcheckrc \
	src/public.map

AM_DISTCHECK_CONFIGURE_FLAGS = MPICC='$(MPICC)'

.PHONY: bench
bench: $(BENCHMARKS)

include include/Makefile.inc
include src/util/Makefile.inc
include src/topo/Makefile.inc
include src/map/Makefile.inc
include src/shm/Makefile.inc
include src/create/Makefile.inc
include src/place/Makefile.inc
include src/order/Makefile.inc
include src/audit/Makefile.inc
include src/report/Makefile.inc
include src/watch/Makefile.inc
include src/lend/Makefile.inc
include src/launch/Makefile.inc
include src/comm/Makefile.inc
include src/coll/Makefile.inc
include src/preload/Makefile.inc
include src/cli/Makefile.inc
include src/fortran/Makefile.inc
include src/python/Makefile.inc
include test/Makefile.inc
include test/topo/Makefile.inc
include test/map/Makefile.inc
include test/shm/Makefile.inc
include test/create/Makefile.inc
include test/place/Makefile.inc
include test/order/Makefile.inc
include test/audit/Makefile.inc
include test/report/Makefile.inc
include test/watch/Makefile.inc
include test/lend/Makefile.inc
include test/launch/Makefile.inc
include test/comm/Makefile.inc
include test/coll/Makefile.inc
include test/preload/Makefile.inc
include test/programs/Makefile.inc
include test/cli/Makefile.inc
include test/fortran/Makefile.inc
include test/python/Makefile.inc
include test/install/Makefile.inc
include test/site/Makefile.inc
include test/systems/Makefile.inc
include bench/Makefile.inc
include examples/Makefile.inc
include man/Makefile.inc
include site/Makefile.inc
