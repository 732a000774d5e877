# BM_MISSING(WHAT, DEBIAN-PACKAGE)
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
# Record each -L folder outside the system's in what we link; not every MPI's wrapper does.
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
