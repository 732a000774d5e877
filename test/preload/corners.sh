#!/bin/bash
# Legal programs that go where few others do, on more ranks than CPUs and with no help to yield.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

$MPI_CAN_IDLE || unaided=()

# corner CASE RANKS [VARIABLE=VALUE...]
corner() {
    run launch "$2" "${unaided[@]}" env "${@:3}" "$bindmap" run -- "$built/job_corners" "$1"
    is "$1 ${*:3}" "$status $(grep -o right <<<"$out" | wc -l)" "0 $2"
}

corner inter-bcast 4 BINDMAP_YIELD=1
# The other MPIs refuse the arguments of the rank that takes no part.
[[ $MPI_NAME$MPI_MAJOR != mpich4 ]] || corner inter-reduce 4 BINDMAP_YIELD=1
[[ $MPI_HAS_LARGE_COUNTS != yes ]] || corner waitall-persistent 4 BINDMAP_YIELD=1
[[ -n $SANITIZER_FLAGS ]] || corner long-bcast 2 BINDMAP_YIELD=1 BINDMAP_COLLECTIVES=0

corner scratch-operand 4
corner in-place-rest 2
corner in-place-rest 5
corner retry 2
corner equal-calls 2
corner no-type 2 OMPI_MCA_mpi_param_check=0
corner same-bits 4
is "... all of which are served" "$(counts allreduce)" "2400 0"
corner address-space 16
[[ $MPI_HAS_SESSIONS != yes ]] || corner from-group 3
if [[ -z $SANITIZER_FLAGS ]] && need_root; then
    HOSTS_SHM=64m run launch_on 0,0,0,0 "$bindmap" run -- "$built/job_corners" locked-memory
    is "locked memory in a small /dev/shm" "$status $(grep -o right <<<"$out" | wc -l)" "0 4"
fi
done_testing
