#!/bin/bash
# Time jobs with more ranks than CPUs, without and with `bindmap run`, in seconds. The jobs are the
# loop of a halo exchange on 8 ranks, and a whole run of ScaLAPACK's xdlu (from Debian's
# scalapack-mpi-test) on 4. Run it on 2 CPUs, from a build folder after `make check`.
#
#   [LAUNCH_TIMEOUT=60] crowded.sh
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

# The launcher is used as a user would, with none of the tests' settings.
options=()
[[ $MPI_NAME == mpich ]] || options=(--oversubscribe)
job() { limited "$tools/isolate" "$MPIEXEC" "${options[@]}" -n "$@"; }

halo() { job 8 "$@" "$builddir/test/order/job_grid" 60 800 0 2 4 | cut -d' ' -f1; }
echo "halo: $(halo) alone, $(halo "$bindmap" run --) under bindmap"

cd "/usr/lib/$("$CC" -dumpmachine)/scalapack/$MPI_NAME-tests" || exit
lu() {
    local start=$EPOCHREALTIME
    if job 4 "$@" ./xdlu 2>/dev/null | grep -q ' 0 tests completed and failed'; then
        awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.2f", end - start }'
    else
        echo "not done in ${LAUNCH_TIMEOUT:-60}"
    fi
}
echo "xdlu: $(lu) alone, $(lu "$bindmap" run --) under bindmap"
