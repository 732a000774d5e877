#!/bin/bash
# Test the use of the MPI's PMIx, and maps that are made through PMIx without MPI calls. Only Open
# MPI's launcher has a PMIx server.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
alone=$builddir/test/launch/pmix_only
mixed=$builddir/test/launch/job_pmix
pretend=(env "BINDMAP_TOPOLOGY=core:8 pu:1" BINDMAP_CPUS=5:6:7)
joined=$builddir/test/launch/job_joined

is "a program with bindmap's core does not link PMIx" "$(readelf -d "$joined" | something |
    grep -E 'NEEDED.*libpmix|nothing came')" ""
LAUNCH_OPTIONS="--bind-to hwthread" run launch "$(($(nproc) > 1 ? 2 : 1))" "$joined"
if [[ $MPI_NAME == mpich ]]; then
    like "under Hydra, there is no connection to join" "$status $out" "^0 not joined"
else
    like "the MPI's own PMIx gives the ranks and their masks" "$status $out" "^0 joined, .*PMIx"
fi

if ! $HAVE_PMIX; then
    run launch 1 "$alone"
    like "without PMIx, creation through it says why it fails" "$status $err" \
        "^1 .*built without PMIx, because configure (was given --without-pmix|found no PMIx 4)"
    skip "maps through PMIx" "this build has no PMIx"
    done_testing
elif [[ $MPI_NAME == mpich ]]; then
    run launch 1 "$alone"
    like "Hydra has no server, and the error says so" "$status $err" "^1 .*no PMIx server"
    done_testing
fi

run launch 2 "${pretend[@]}" "$alone"
is "a program without MPI gets a map" "$out" "localhost/0/0/5 localhost/0/1/6 "
LAUNCH_OPTIONS="--bind-to core" run launch 1 "$mixed"
is "a map before MPI_Init works, and the launcher's mask is known" "$status $out" "0 matches"
run launch 2 "$mixed"
is "MPI_Init works although a rank leaves the server late" "$status $(wc -l <<<"$out")" "0 2"
run launch 2 env BINDMAP_CPUS=0 "$alone"
like "an error on one rank" "$status $err" "^[1-9].*rank 1 is number 2 on its node"

if need_root; then
    expected="node0/0/0/5 node1/1/0/5 node0/0/1/6 node2/2/0/5 node1/1/1/6 "
    run launch_on 0,1,0,2,1 "${pretend[@]}" "$alone"
    is "three hosts" "$out" "$expected"
    run launch_on 0,1,0,2,1 "${pretend[@]}" BINDMAP_SHM_DIR=/no/such "$alone"
    is "three hosts without segments" "$out" "$expected"
fi
done_testing
