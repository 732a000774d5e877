#!/bin/bash
# Each allocation and host call of bindmap fails in turn: nothing hangs, and later calls are right or
# fail on all ranks.
#
#   [ONLY=MPI_NAME] failures.sh [WHERE calls|set_up|start]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

# failures WHERE STAGE
failures() {
    can_use "$1" || return
    under "$1" job_failures "$2"
    check "${out##*$'\n'} failures in $2 $(setting "$1")" "$(grep -c '^[1-9]' <<<"$out") && $(served total) > 0"
}

# at_start WHERE RANK STRIDE: a job for every STRIDE-th call in MPI_Init.
at_start() {
    local skipped
    can_use "$1" || return
    for ((skipped = 0; ; skipped += $3)); do
        under "$1" job_failures start "$2" $skipped
        [[ "$status $out" == "0 1" ]] || break
    done
    check "$((skipped / $3)) failures in MPI_Init on rank $2 $(setting "$1")" "$skipped > 0 && $(served total) > 0"
}

if [[ ${2:-} == start ]]; then
    at_start "$1" 0 1
    at_start "$1" 1 1
elif (($#)); then
    failures "$@"
else
    failures 3 calls
    failures 3 set_up
    failures 0,0,1 calls
    failures 0,0,1 set_up
    at_start 2 0 7
fi
done_testing
