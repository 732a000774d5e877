# Finds the MPI and the libraries that bindmap needs. The BM_ macros are defined in m4/.
AC_PREREQ([2.69])
AC_INIT([bindmap], [0.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [leave out the Fortran module])])
AC_PROG_FC([gfortran flang ifx nvfortran])
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
AC_DEFINE([_GNU_SOURCE], [1], [CPU sets and other Linux interfaces.])

m4_ifndef([PKG_PROG_PKG_CONFIG],
          [m4_fatal([pkg-config's macros are missing: install the Debian package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [BM_MISSING([pkg-config], [pkg-config])])

# Before glibc 2.34, dlsym is in a library of its own.
AC_SEARCH_LIBS([dlsym], [dl])

BM_MPI
BM_MPI_COMPANIONS
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.2], [], [BM_MISSING([hwloc 2.2 or later], [libhwloc-dev])])
BM_HWLOC_KINDS
BM_PMIX
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [], [BM_MISSING([Jansson], [libjansson-dev])])
BM_SCOTCH
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])
BM_SYSTEM_HEADERS([HWLOC_CFLAGS])
BM_SYSTEM_HEADERS([PMIX_CFLAGS])
BM_RPATH([$HWLOC_LIBS $PMIX_LIBS $MPI_LIBS])

BM_CFLAGS="-std=gnu11 -pthread -fno-semantic-interposition -Wall -Wextra -Wconversion"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [BM_CFLAGS="$BM_CFLAGS -Werror"])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])],
              [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AS_IF([test -n "$FC" && test "$enable_fortran" != no && test "$enable_sanitizers" != yes],
      [HAVE_FORTRAN=true], [HAVE_FORTRAN=false])
AM_CONDITIONAL([FORTRAN], [$HAVE_FORTRAN])
AC_SUBST([HAVE_FORTRAN])
AC_SUBST([BM_CFLAGS])
AC_SUBST([SANITIZER_FLAGS])

# A program built with our pkg-config flags finds the libraries without LD_LIBRARY_PATH.
AS_IF([test "$prefix" != /usr], [PC_RPATH='-Wl,-rpath,${libdir}'])
AC_SUBST([PC_RPATH])
PKG_INSTALLDIR
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

AC_CONFIG_FILES([Makefile test/config.sh
                 pkgconfig/bindmap.pc pkgconfig/bindmap-mpi.pc pkgconfig/bindmap-fortran.pc])
AC_OUTPUT
BM_MPI_FORGET_OTHER

AC_MSG_NOTICE([bindmap $PACKAGE_VERSION
    prefix       $prefix
    MPI          $MPI_NAME $MPI_MAJOR ($MPICC, $MPIEXEC)
    Fortran      $HAVE_FORTRAN
    PMIx         $HAVE_PMIX (for bindmap_create_pmix; from libpmix-dev)
    Scotch       $HAVE_SCOTCH (to order traffic that is no grid; from libscotch-dev)
    sanitizers   $enable_sanitizers
    tests        $have_cmocka (they need libcmocka-dev)])
