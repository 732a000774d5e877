# Autoconf macros for missing dependencies, compiler and linker flags, hwloc, PMIx and Scotch.

# BM_MISSING(WHAT, DEBIAN-PACKAGE)
# Stop with an error that names the package to install.
AC_DEFUN([BM_MISSING], [AC_MSG_ERROR([$1 was not found: install the Debian package $2])])

# BM_SYSTEM_HEADERS(VARIABLE)
# Turn -I into -isystem, so that our warnings do not apply to other projects' headers.
AC_DEFUN([BM_SYSTEM_HEADERS], [
bm_flags=
for bm_word in $$1; do
    AS_CASE([$bm_word],
            [-I/usr/include], [],
            [-I*], [bm_flags="$bm_flags -isystem ${bm_word@%:@-I}"],
            [bm_flags="$bm_flags $bm_word"])
done
$1=$bm_flags
])

# BM_RPATH(LIBS)
# Add an rpath for each -L folder in LIBS that is not a system folder. Not every MPI's compiler
# wrapper does that itself.
AC_DEFUN([BM_RPATH], [
for bm_word in $1; do
    AS_CASE([$bm_word],
            [-L/usr/lib*|-L/lib*], [],
            [-L*], [AS_CASE(["$RPATH_LDFLAGS "], [*",${bm_word@%:@-L} "*], [],
                            [RPATH_LDFLAGS="$RPATH_LDFLAGS -Wl,-rpath,${bm_word@%:@-L}"])])
done
LDFLAGS="$LDFLAGS$RPATH_LDFLAGS"
AC_SUBST([RPATH_LDFLAGS])
])

# BM_HWLOC_KINDS
# Set HWLOC_HAS_KINDS, by which the test scripts know whether hwloc has CPU kinds (from 2.4 on).
AC_DEFUN([BM_HWLOC_KINDS], [
bm_cppflags=$CPPFLAGS
CPPFLAGS="$HWLOC_CFLAGS $CPPFLAGS"
AC_CHECK_DECL([hwloc_cpukinds_get_nr], [HWLOC_HAS_KINDS=true], [HWLOC_HAS_KINDS=false],
              [[#include <hwloc.h>]])
CPPFLAGS=$bm_cppflags
AC_SUBST([HWLOC_HAS_KINDS])
])

# BM_PMIX
# Look for PMIx, and set HAVE_PMIX, PMIX_CFLAGS and PMIX_LIBS. If there is none, WHY_NO_PMIX says why.
# The flags may come from the user or from the MPI's prefix, so a test program checks the version
# too: PMIx_Load_topology is new in PMIx 4.
AC_DEFUN([BM_PMIX], [
AC_ARG_WITH([pmix], [AS_HELP_STRING([--with-pmix@<:@=PREFIX@:>@],
                                    [provide bindmap_create_pmix (default: if PMIx is found)])])
AS_CASE([$with_pmix], [/*], [PMIX_CFLAGS="-I$with_pmix/include" PMIX_LIBS="-L$with_pmix/lib -lpmix"])
HAVE_PMIX=false WHY_NO_PMIX="configure was given --without-pmix"
AS_IF([test "$with_pmix" != no], [
    PKG_CHECK_MODULES([PMIX], [pmix >= 4], [HAVE_PMIX=true], [:])
    WHY_NO_PMIX="configure found no PMIx 4 or later"])
AS_IF([$HAVE_PMIX], [
    AC_MSG_CHECKING([whether PMIx is version 4 or later, and links])
    bm_cppflags=$CPPFLAGS bm_libs=$LIBS
    CPPFLAGS="$PMIX_CFLAGS $CPPFLAGS" LIBS="$PMIX_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <pmix.h>]],
                                    [[pmix_topology_t topology; return PMIx_Load_topology(&topology);]])],
                   [WHY_NO_PMIX=], [HAVE_PMIX=false])
    CPPFLAGS=$bm_cppflags LIBS=$bm_libs
    AC_MSG_RESULT([$HAVE_PMIX])])
AS_CASE([$HAVE_PMIX-$with_pmix],
        [false-], [AC_MSG_WARN([without PMIx 4 or later, bindmap_create_pmix fails: install the Debian package libpmix-dev])],
        [false-no|true-*], [],
        [BM_MISSING([PMIx 4 or later], [libpmix-dev])])
AS_IF([$HAVE_PMIX], [], [PMIX_CFLAGS= PMIX_LIBS=])
AM_CONDITIONAL([PMIX], [$HAVE_PMIX])
AC_SUBST([HAVE_PMIX])
AC_SUBST([WHY_NO_PMIX])
])

# BM_SCOTCH
# Look for Scotch, and set HAVE_SCOTCH, SCOTCH_CFLAGS and SCOTCH_LIBS.
# Scotch has no pkg-config file, and Debian keeps its header in a folder of its own.
AC_DEFUN([BM_SCOTCH], [
AC_ARG_WITH([scotch], [AS_HELP_STRING([--with-scotch@<:@=PREFIX@:>@],
                                      [order traffic that is no grid (default: if it is found)])])
AS_CASE([$with_scotch],
        [/*], [bm_scotch=$with_scotch bm_folder="-L$with_scotch/lib -Wl,-rpath,$with_scotch/lib "],
        [bm_scotch=/usr bm_folder=])
SCOTCH_CFLAGS="-idirafter $bm_scotch/include/scotch"
SCOTCH_LIBS="$bm_folder-lscotch -lscotcherr -lm"
AS_IF([test "$bm_scotch" != /usr], [SCOTCH_CFLAGS="-isystem $bm_scotch/include $SCOTCH_CFLAGS"])
HAVE_SCOTCH=false
AS_IF([test "$with_scotch" != no], [
    AC_MSG_CHECKING([for Scotch 7 or later])
    bm_cppflags=$CPPFLAGS bm_libs=$LIBS
    CPPFLAGS="$SCOTCH_CFLAGS $CPPFLAGS" LIBS="$SCOTCH_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdint.h>
                                      #include <stdio.h>
                                      #include <scotch.h>]],
                                    [[SCOTCH_Context context; return SCOTCH_contextInit(&context);]])],
                   [HAVE_SCOTCH=true])
    CPPFLAGS=$bm_cppflags LIBS=$bm_libs
    AC_MSG_RESULT([$HAVE_SCOTCH])])
AS_CASE([$HAVE_SCOTCH-$with_scotch],
        [false-], [AC_MSG_WARN([without Scotch, 'bindmap order' takes only grids: install the Debian package libscotch-dev])],
        [false-no|true-*], [],
        [BM_MISSING([Scotch 7 or later], [libscotch-dev])])
AM_CONDITIONAL([SCOTCH], [$HAVE_SCOTCH])
AC_SUBST([HAVE_SCOTCH])
AC_SUBST([SCOTCH_CFLAGS])
AC_SUBST([SCOTCH_LIBS])
])
