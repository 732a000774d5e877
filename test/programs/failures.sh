#!/bin/bash
# Each allocation and MPI call that bindmap makes fails in turn. Nothing may hang, and later calls
# must be right or fail on all ranks.
#
#   failures.sh [WHERE calls MPI_NAME... | WHERE creation|start RANK [STRIDE]]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

# The queues of a communicator on which a call has failed are never reused, so many are needed.
export BINDMAP_SHM_BUDGET=256

# A send that is abandoned after a failure keeps its datatype alive, and with it bindmap's attribute.
{ cat "$tools/lsan.supp" && echo leak:bm_type_check; } >"$scratch/lsan.supp"
LSAN_OPTIONS+=:suppressions=$scratch/lsan.supp

last_number() { awk '/^[0-9]+$/ { last = $1 } END { print last + 0 }' <<<"$out"; }

# in_calls WHERE MPI_NAME...: inject failures into those collectives.
in_calls() {
    can_use "$1" || return
    under "$1" programs/job_failures calls "${@:2}"
    check "$(last_number) failures in ${*:2} $(setting "$1")" "$(last_number) > 0 && $(served total) > 20 * $(passed total)"
}

# in_set_up WHERE STAGE RANK [STRIDE]: inject failures on RANK while communicators are made (STAGE
# is "creation") or in MPI_Init ("start"). A failure may end the job through MPI, but not in a
# crash, a hang or a failed check. The next job then goes on STRIDE failures later.
in_set_up() {
    local next=0 ended=0
    can_use "$1" || return
    while under "$1" programs/job_failures "$2" "$3" $next; [[ $out != *done* ]]; do
        next=$((($(last_number) > next ? $(last_number) : next) + ${4:-1}))
        ((status == 0)) && continue
        [[ $status != 124 && ! $out$err =~ CHECK\ failed|Segmentation|Aborted ]] || break
        ended=$((ended + 1))
    done
    next=$(last_number)
    check "failures up to number $next in $2 on rank $3 $(setting "$1"); $ended end the job" "$next > 0"
}

if [[ ${2:-} == calls ]]; then
    in_calls "$1" "${@:3}"
elif (($#)); then
    in_set_up "$@"
elif [[ ${BINDMAP_TEST_LONG:-} == 1 ]]; then
    for name in "${collectives[@]}"; do
        in_calls 3 "MPI_$name"
        in_calls 0,0,1 "MPI_$name"
    done
    for rank in 0 1; do
        in_set_up 3 creation $rank
        in_set_up 2 start $rank
    done
else
    in_calls 3 MPI_{Bcast,Allreduce,Gatherv,Allgather,Alltoallw,Reduce_scatter}
    in_calls 0,0,1 MPI_{Allreduce,Alltoallv}
    in_set_up 3 creation 1
    in_set_up 2 start 0 11
fi
# Hydra can hang when a job on several hosts is aborted.
[[ $# != 0 || $MPI_NAME == mpich ]] || in_set_up 0,0,1 creation 0
done_testing
