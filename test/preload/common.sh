# shellcheck shell=bash disable=SC2034
# Reading BINDMAP_STATS, for the scripts in this folder.
# shellcheck source=test/support/preloaded.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/preloaded.sh"

here=$srcdir/test/preload
built=$builddir/test/preload

# serves NAME CALLS: the last run ended well and made that many calls, and more than 80% were
# served; a new communicator passes its first few on.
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
        "$1" -w -I"$srcdir/test" "${flags[@]}" "${@:4}" "$here/$2" -o "$scratch/$3" >&2
}

# Put before a rank's command, this takes away the tests' own ways to make an MPI yield.
without_test_yields=(env -u LD_PRELOAD -u OMPI_MCA_mpi_yield_when_idle OMPI_MCA_mpi_oversubscribe=0)

# An MPICH before 5 has an idle point only if it runs on UCX.
MPI_CAN_IDLE=true
if [[ $MPI_NAME == mpich ]] && ((MPI_MAJOR < 5)) && ! [[ $(ldd "$built/job_calls") == *libucp* ]]; then
    MPI_CAN_IDLE=false
fi
