#!/bin/bash
# Test two ranks that are really bound, each to its own PU, first by taskset and then by the
# launcher. bindmap_split must group them in the same way both times, and the two launches must have
# different job ids in their bindmap_upid_t.
# shellcheck source=test/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"
job=$builddir/test/comm/job_bound

if [[ $(hwloc-calc --number-of pu "$(hwloc-bind --get)") != $(nproc --all) ]] || (($(nproc) < 2)); then
    skip "real bindings" "needs a whole machine with two CPUs"
    done_testing
fi
names=()
# check TITLE: the last job succeeded, and printed "PU/ranks on that PU" as 0/1 and 1/1. Add the
# job's id, which it prints first, to names.
check() {
    is "$1" "$status ${out#* }" "0 0/1 1/1"
    names+=("${out%% *}")
}

run launch 2 sh -c 'exec taskset -c "$(hwloc-calc --po -I pu "pu:${OMPI_COMM_WORLD_RANK:-$PMI_RANK}")" "$0"' "$job"
check taskset
# Any argument makes the job also split until the MPI has no communicators left.
if [[ $MPI_NAME == mpich ]]; then
    LAUNCH_OPTIONS="--bind-to hwthread" run launch 2 "$job" "use up the contexts"
else
    LAUNCH_OPTIONS="--map-by hwthread --bind-to hwthread" run launch 2 "$job"
fi
check "the MPI's launcher"
is "the jobs have different identities" "$(printf '%s\n' "${names[@]}" | sort -u | wc -l)" ${#names[@]}
done_testing
