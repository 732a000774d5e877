#!/bin/bash
# Ranks that outnumber their CPUs yield in the MPI's own calls, and get the same results.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# All collectives are passed on, and the tests' own ways to make an MPI yield are taken away.
export BINDMAP_COLLECTIVES=0
bare=(env -u LD_PRELOAD -u OMPI_MCA_mpi_yield_when_idle OMPI_MCA_mpi_oversubscribe=0)
job=("$bindmap" run -- "$built/job_yield")
cpu=$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)

ok "two ranks on one CPU yield in every kind of wait" \
    launch 2 "${bare[@]}" taskset -c "$cpu" "${job[@]}" held "$scratch/flag"
BINDMAP_YIELD=0 run launch 2 "${bare[@]}" taskset -c "$cpu" "${job[@]}" quiet
crowded="$status $out"
run launch 2 "${bare[@]}" taskset -c "$cpu" "$built/job_yield" quiet
if [[ $out == 0 ]]; then
    is "BINDMAP_YIELD=0" "$crowded" "0 0"
    if (($(nproc) > 1)); then
        run launch 2 "${bare[@]}" "${job[@]}" quiet
        is "ranks with a CPU each do not" "$status $out" "0 0"
    fi
else
    skip "not yielding" "this MPI sometimes yields by itself"
fi

# A quota, in the form in which a container sees it.
if need_root; then
    ok "nor do they spin under a quota of one CPU" launch 2 "${bare[@]}" unshare -m sh -c '
        mount -t tmpfs none /sys/fs/cgroup && mount --bind "$0" /sys/fs/cgroup && exec "$@"' \
        "$(mkdir -p "$scratch/cgroup/cpu" && cd "$scratch/cgroup" && echo 100000 100000 >cpu.max &&
            echo 100000 | tee cpu/cpu.cfs_quota_us >cpu/cpu.cfs_period_us && pwd)" \
        "${job[@]}" held "$scratch/flag2"
fi

run launch 5 "$built/job_yield" results
plain="$status $out"
like "the host reports a truncation to the communicator's handler" "$plain" "^0 .*1, 0, comm, &status\): class [0-9]+, handler 1,"
BINDMAP_YIELD=1 run launch 5 "${job[@]}" results
is "statuses, errors, order and a sum's bits are the host's" "$status $out" "$plain"

# Only node0 is crowded, but a collective must take one form on all.
if need_root && (($(nproc) > 1)); then
    run launch_on 0,0,1 sh -c '[ "$(hostname)" = node0 ] || exec "$@"; exec taskset -c "$0" "$@"' \
        "$cpu" "$bindmap" run -- "$built/job_calls" dup
    is "one crowded node among others" "$status $(counts total)" "0 0 2700"
fi
done_testing
