# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in this folder, which source this file in place of lib.sh.
# shellcheck source=test/support/preloaded.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/preloaded.sh"

here=$srcdir/test/preload
built=$builddir/test/preload

# serves NAME CALLS: the last run ended with status 0 and made that many calls, of which more than
# 80% were served. A new communicator may pass its first few on.
serves() {
    local served passed
    read -r served passed < <(counts total)
    if ((status == 0 && served + passed == $2 && served > 4 * passed)); then
        pass "$1"
    else
        fail "$1" "status $status; $served served and $passed passed, of $2" "$out" "$err"
    fi
}

# build COMPILER SOURCE OUTPUT [FLAG...]: make a program in $scratch as a user would.
build() {
    local flags
    read -ra flags <<<"$RPATH_LDFLAGS $SANITIZER_FLAGS"
    MPICH_CC=gcc OMPI_CC=gcc MPICH_CXX=g++ OMPI_CXX=g++ MPICH_FC=gfortran OMPI_FC=gfortran \
        "$1" -w -I"$srcdir/test" "${flags[@]}" "${@:4}" "$here/$2" -o "$scratch/$3" -ldl >&2
}

# mpi_library_of PROGRAM: print the path of its MPI library.
mpi_library_of() { ldd "$1" | awk '$1 ~ /^libmpi(ch|_abi)?\.so/ { print $3 }'; }

# lib.sh makes the MPIs yield the CPU while they wait. Put before a rank's command, this undoes
# that.
without_test_yields=(env -u LD_PRELOAD -u OMPI_MCA_mpi_yield_when_idle OMPI_MCA_mpi_oversubscribe=0)

# bindmap needs a point in the MPI's wait loop at which to yield. MPICH before 5 has one only on
# UCX.
MPI_CAN_IDLE=true
if [[ $MPI_NAME == mpich ]] && ((MPI_MAJOR < 5)) && ! [[ $(ldd "$built/job_calls") == *libucp* ]]; then
    MPI_CAN_IDLE=false
fi
