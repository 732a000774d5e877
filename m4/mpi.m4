# Autoconf macros that find the MPI, its programs, and the hwloc and PMIx that come with it.

# BM_MPI
# Take MPI_CFLAGS and MPI_LIBS from the wrapper MPICC instead of compiling with it, which keeps
# MPI out of libbindmap. Set MPI_ABI (mpich, openmpi or standard), which names the back end. For
# the tests, set MPI_NAME (mpich or openmpi) and MPI_MAJOR, and find the launcher and wrappers that
# belong to MPICC.
AC_DEFUN([BM_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper, which picks the MPI @<:@mpicc@:>@])
AC_ARG_VAR([MPIEXEC], [MPI launcher, for the tests @<:@the one beside MPICC@:>@])
AC_ARG_VAR([MPICXX], [MPI C++ compiler wrapper, for the tests @<:@the one beside MPICC@:>@])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper, for the tests @<:@the one beside MPICC@:>@])

AC_MSG_CHECKING([for the MPI compiler wrapper])
bm_mpicc=`command -v "${MPICC:=mpicc}"` && bm_show=`"$bm_mpicc" -show 2>&AS_MESSAGE_LOG_FD` ||
    BM_MISSING([a working MPI wrapper "$MPICC"], [libmpich-dev or libopenmpi-dev, or set MPICC])
MPICC=$bm_mpicc
AC_MSG_RESULT([$MPICC])

MPI_CFLAGS= MPI_LIBS=
dnl Intel's wrapper quotes its paths.
for bm_word in `echo "$bm_show" | tr -d '\42\47'`; do
    AS_CASE([$bm_word],
            [-I*|-D*], [MPI_CFLAGS="$MPI_CFLAGS $bm_word"],
            [-L*|-l*|-Wl,--allow-shlib-undefined], [MPI_LIBS="$MPI_LIBS $bm_word"])
done
AC_SUBST([MPI_PUBLIC_CFLAGS], [$MPI_CFLAGS])
BM_SYSTEM_HEADERS([MPI_CFLAGS])

AC_MSG_CHECKING([which MPI it is])
bm_macros=`echo '@%:@include <mpi.h>' | $CC $CPPFLAGS $MPI_CFLAGS -dM -E - 2>&AS_MESSAGE_LOG_FD` ||
    BM_MISSING([mpi.h], [libmpich-dev or libopenmpi-dev])
bm_openmpi=`echo "$bm_macros" | sed -n 's/^.define OMPI_MAJOR_VERSION //p'`
bm_mpich=`echo "$bm_macros" | sed -n 's/^.define MPICH_VERSION "\([[0-9]]*\).*/\1/p'`
bm_standard=`echo "$bm_macros" | sed -n 's/^.define MPI_ABI_VERSION //p'`
AS_IF([test "$bm_standard" = 1], [BM_MPI_STANDARD],
      [test -n "$bm_openmpi"], [MPI_ABI=openmpi MPI_NAME=openmpi MPI_MAJOR=$bm_openmpi],
      [test -n "$bm_mpich"], [MPI_ABI=mpich MPI_NAME=mpich MPI_MAJOR=$bm_mpich],
      [AC_MSG_ERROR([$MPICC has neither the ABI of MPICH, that of Open MPI, nor the standard one: set MPICC to the wrapper of an MPI that has])])
AC_MSG_RESULT([$MPI_NAME $MPI_MAJOR, with the $MPI_ABI ABI])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
AC_SUBST([MPI_NAME])
AC_SUBST([MPI_MAJOR])
AC_SUBST([MPI_ABI])

dnl The tests need to know which calls of MPI 4 there are, and MPI_VERSION does not tell: Open MPI 5
dnl has sessions, but reports MPI 3.1.
bm_save_LIBS=$LIBS
LIBS="$MPI_LIBS $LIBS"
AC_CHECK_FUNC([PMPI_Send_c])
AC_CHECK_FUNC([PMPI_Session_init])
AC_MSG_CHECKING([whether the MPI is a shared library])
AC_LINK_IFELSE([AC_LANG_CALL([], [PMPI_Init])],
    [bm_shared=`$NM -Du conftest$EXEEXT | grep -c ' PMPI_Init'`], [bm_shared=0])
AS_IF([test "$bm_shared" = 0], [AC_MSG_ERROR([$MPICC links no shared MPI library, which bindmap needs])])
AC_MSG_RESULT([yes])
LIBS=$bm_save_LIBS
AC_SUBST([ac_cv_func_PMPI_Send_c])
AC_SUBST([ac_cv_func_PMPI_Session_init])

BM_MPI_PROGRAM([MPIEXEC], [mpiexec])
BM_MPI_PROGRAM([MPICXX], [mpicxx])
BM_MPI_PROGRAM([MPIFC], [mpifort])
])

# BM_MPI_STANDARD
# The header of the standard ABI does not say whose it is, but Open MPI installs ompi_info. That ABI
# has no Fortran handles, which the Fortran module needs.
AC_DEFUN([BM_MPI_STANDARD], [
MPI_ABI=standard enable_fortran=no
AS_IF([test -x "${MPICC%/*}/ompi_info"], [MPI_NAME=openmpi MPI_MAJOR=6], [MPI_NAME=mpich MPI_MAJOR=5])
: "${MPICXX:=${MPICC%/*}/mpicxx_abi}"
])

# BM_MPI_PROGRAM(VARIABLE, NAME)
# Set VARIABLE to the program NAME in the folder of MPICC.
# Debian installs its MPIs side by side as NAME.mpich and NAME.openmpi.
AC_DEFUN([BM_MPI_PROGRAM], [AC_PATH_PROGS([$1], [$2.$MPI_NAME $2], [], [${MPICC%/*}])])

# BM_MPI_FORGET_OTHER
# If this folder was configured for another MPI before, remove what was built for that one. make
# would take its objects for up to date. Call this after AC_OUTPUT.
AC_DEFUN([BM_MPI_FORGET_OTHER], [
AS_IF([test "$no_create" != yes], [
    AS_IF([test -f mpi-flags && test "`cat mpi-flags`" != "$MPI_CFLAGS $MPI_LIBS"], [
        AC_MSG_NOTICE([removing what was built for another MPI])
        ${MAKE-make} clean >&AS_MESSAGE_LOG_FD 2>&1 || AC_MSG_ERROR(['make clean' failed])])
    AS_ECHO(["$MPI_CFLAGS $MPI_LIBS"]) >mpi-flags])
])

# BM_MPI_COMPANIONS
# A process can hold only one hwloc and one PMIx, so prefer those installed with the MPI.
AC_DEFUN([BM_MPI_COMPANIONS], [
bm_prefix=${MPICC%/bin/*}
AS_IF([test "$bm_prefix" != /usr && test -n "$bm_prefix"], [
    BM_MPI_COMPANION([HWLOC], [hwloc])
    BM_MPI_COMPANION([PMIX], [pmix])
])
])

# BM_MPI_COMPANION(VARIABLE-PREFIX, NAME)
# Use the library NAME from the MPI's prefix, if it is there. conda-forge's PMIx comes without
# headers. The system's headers are then used, which works because the ABI of PMIx is stable.
AC_DEFUN([BM_MPI_COMPANION], [
AS_IF([test -f "$bm_prefix/lib/lib$2.so"], [
    AC_MSG_NOTICE([using the $2 in $bm_prefix])
    : "${$1_LIBS:=-L$bm_prefix/lib -l$2}"
    AS_IF([test -f "$bm_prefix/include/$2.h"], [: "${$1_CFLAGS:=-I$bm_prefix/include}"])
])
])
