#!/bin/bash
# Real bindings give the same groups whether taskset or the launcher sets them, and every launch
# gets a job identity of its own.
# shellcheck source=test/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"
job=$builddir/test/comm/job_bound

if [[ $(hwloc-calc --number-of pu "$(hwloc-bind --get)") != $(nproc --all) ]] || (($(nproc) < 2)); then
    skip "real bindings" "needs a whole machine with two CPUs"
    done_testing
fi
names=()
check() {
    is "$1" "$status ${out#* }" "0 0/1 1/1"
    names+=("${out%% *}")
}

run launch 2 sh -c 'exec taskset -c "$(hwloc-calc --po -I pu "pu:${OMPI_COMM_WORLD_RANK:-$PMI_RANK}")" "$0"' "$job"
check taskset
if [[ $MPI_NAME == mpich ]]; then
    LAUNCH_OPTIONS="--bind-to hwthread" run launch 2 "$job" "use up the contexts"
else
    LAUNCH_OPTIONS="--map-by hwthread --bind-to hwthread" run launch 2 "$job"
fi
check "the MPI's launcher"
is "the jobs have different identities" "$(printf '%s\n' "${names[@]}" | sort -u | wc -l)" ${#names[@]}
done_testing
