#!/bin/bash
# The collectives at large sizes: more than 2 GiB in a call, 64 ranks on a node, and an emulated
# machine with two NUMA nodes.
# shellcheck source=test/support/preloaded.sh
. "$(dirname "$0")/../support/preloaded.sh"

if [[ -z $SANITIZER_FLAGS ]]; then
    cases 2 coll/job_arguments 100 huge
else
    skip "huge" "too slow with sanitizers"
fi
if [[ ${BINDMAP_TEST_LONG:-} == 1 || -z $SANITIZER_FLAGS ]]; then
    cases 64 coll/job_lifecycle 100 soak
fi
if [[ $MPI_NAME == mpich && -z $SANITIZER_FLAGS ]] && need_program qemu-system-x86_64; then
    # The kernel's NUMA balancing moves pages to their readers. Make it start at once, and scan often.
    eager='mount -t debugfs none /sys/kernel/debug &&
        echo 1 | tee /sys/kernel/debug/sched/numa_balancing/scan_{delay,period_min,period_max}_ms && "$@"'
    LAUNCH_TIMEOUT=200 run limited "$tools/bigbox" 2x1x1 bash -c "$eager" - \
        "$MPIEXEC" -n 2 --bind-to core "$builddir/test/coll/job_library" near_queues
    like "a rank's queue lies in its own NUMA node" "$status $out" "^0 .*near_queues"
fi
done_testing
