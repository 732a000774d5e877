#!/bin/bash
# Ranks that outnumber their CPUs yield while they wait in the MPI's own calls. passed.sh checks the
# results of those calls.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

if ! $MPI_CAN_IDLE; then
    skip "yielding" "no point is known at which this MPI is idle"
    done_testing
fi

export BINDMAP_COLLECTIVES=0
job=("$bindmap" run -- "$built/job_yield")
cpu=$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)

ok "two ranks on one CPU yield in every kind of wait" \
    launch 2 "${without_test_yields[@]}" taskset -c "$cpu" "${job[@]}" held "$scratch/flag"
BINDMAP_YIELD=0 run launch 2 "${without_test_yields[@]}" taskset -c "$cpu" "${job[@]}" quiet
crowded="$status $out"
run launch 2 "${without_test_yields[@]}" taskset -c "$cpu" "$built/job_yield" quiet
if [[ $out == 0 ]]; then
    is "BINDMAP_YIELD=0" "$crowded" "0 0"
    if (($(nproc) > 1)); then
        run launch 2 "${without_test_yields[@]}" "${job[@]}" quiet
        is "ranks with a CPU each do not yield" "$status $out" "0 0"
    fi
else
    skip "not yielding" "this MPI sometimes yields by itself"
fi

# Imitate a cgroup's CPU quota, as a container sees it.
if need_root; then
    ok "two ranks yield under a quota of one CPU" \
        launch 2 "${without_test_yields[@]}" unshare -m sh -c '
        mount -t tmpfs none /sys/fs/cgroup && mount --bind "$0" /sys/fs/cgroup && exec "$@"' \
        "$(mkdir -p "$scratch/cgroup/cpu" && cd "$scratch/cgroup" && echo 100000 100000 >cpu.max &&
            echo 100000 | tee cpu/cpu.cfs_quota_us >cpu/cpu.cfs_period_us && pwd)" \
        "${job[@]}" held "$scratch/flag2"
fi

# Only node0 has more ranks than CPUs, but all nodes must call the same form of a collective.
if need_root && (($(nproc) > 1)); then
    run launch_on 0,0,1 sh -c '[ "$(hostname)" = node0 ] || exec "$@"; exec taskset -c "$0" "$@"' \
        "$cpu" "$bindmap" run -- "$built/job_calls" dup
    is "one crowded node among others" "$status $(counts total)" "0 0 2700"
fi
done_testing
