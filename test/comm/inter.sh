#!/bin/bash
# Splits and intercommunicators of real jobs.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
jobs=$builddir/test/comm

ok "splits on one host" launch 7 "$jobs/job_split"
ok "two groups on one host" launch 5 "$jobs/job_inter"
run launch 3 env "BINDMAP_TOPOLOGY=pack:2 [numa] core:2 pu:1" BINDMAP_CPUS=0:2:3 \
    "$builddir/examples/numa_leaders"
is "the example of NUMA leaders" "$(sort <<<"$out")" \
    "rank 0 leads 1 of 3 ranks, on NUMA node 0 of localhost
rank 1 leads 2 of 3 ranks, on NUMA node 1 of localhost"

if need_root; then
    ok "splits on three hosts" launch_on 0,1,2,0,1,2,0 "$jobs/job_split"
    ok "two groups on three hosts" launch_on 0,0,1,1,1,1,2 "$jobs/job_inter"
    ok "two groups without segments" launch_on 0,1,0,1,0,1 env BINDMAP_SHM_DIR=/no/such \
        "$jobs/job_inter"
    if $MPI_CAN_SPAWN; then
        # Open MPI 5.0 by itself fails to spawn on, or to connect with, another of these hosts.
        parents=0,0,1 second=node1 third=node2
        [[ $MPI_NAME$MPI_MAJOR != openmpi5 ]] || parents=0,0 second=node0 third=node0
        LAUNCH_HOSTS=3 run launch_on $parents "$jobs/job_spawn" 0 $second:256 $third:256
        is "spawn, connect, merge and spawn again" "$status $(sort <<<"$out" | xargs)" \
            "0 generation 0 on node0 generation 1 on $second generation 2 on $third"
        run launch_on 0,1 "$builddir/examples/coupler"
        is "the example of a coupler" "$status $(grep -c '^child [01] .* parent [01] ' <<<"$out")" "0 2"
    else
        skip "spawn" "this MPI cannot spawn"
    fi
fi
done_testing
