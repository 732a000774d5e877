#!/bin/bash
# Shared arrays: who shares, what they cost, and what happens where there is no room.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
job=$builddir/test/comm/job_array
memory=$builddir/test/comm/job_array_memory
export BINDMAP_TOPOLOGY='pack:2 group:2 [numa] l3:2 core:2 pu:1'
mkdir "$scratch/shm"

# Rank 2 spans two L3s, rank 4 two NUMA nodes, and rank 5 the machine, which has no L4.
BINDMAP_SHM_DIR=$scratch/shm BINDMAP_CPUS=9:0:1-2:8:3-4:0-15 run launch 6 "$job"
is "each rank's lowest sharer, on one host" "$status $out" "0 Node 000000
Package 011015
NUMANode 011045
L4Cache 011045
L3Cache 012045"
is "no file is left" "$(ls -A "$scratch/shm")" ""

export BINDMAP_CPUS=0:8:1:2
BINDMAP_SHM_DIR=$scratch/none run launch 2 "$memory" node 1
like "a missing directory is named" \
    "$out" "^system call failed: no shared array of 1048576 bytes on .*none: No such file"
BINDMAP_SHM_DIR=$scratch/shm run launch 2 "$memory" node 8 kill
is "kill -9 while the pages are made leaves no file" "$((status != 0 && status != 124)) [$(ls -A "$scratch/shm")]" "1 []"
need_root || done_testing

run launch_on 0,1,2,0,0,1 "$job"
is "each rank's lowest sharer, on three hosts" "$status $out" "0 Node 012001
Package 012305
NUMANode 012305
L4Cache 012305
L3Cache 012305"

run launch_on 0,0,1,1,2,2,3 "$memory" package 8 links
like "a broadcast sends an array into and out of each host at most once" \
    "$out" '^10[0-9] 10[0-9] done$'

export HOSTS_SHM=64m
run launch_on 0,0 "$memory" node 40 old
is "over half of a small /dev/shm, on a kernel without MADV_POPULATE_WRITE" "$out" "done"
run launch_on 0,1,1 "$memory" package 40
like "two copies on one of the hosts are too many" "$out" "^out of memory: no shared array of 41943040 \
bytes on node1: 2 copies need 80.0 MiB, but /dev/shm has only .* MiB to give; .*--shm-size.*BINDMAP_SHM_DIR"
# This fills a tmpfs of its own, since the MPI would not survive a full /dev/shm.
run launch_on 0,0 sh -c "
    flock $scratch sh -c 'mountpoint -q $scratch/shm || mount -t tmpfs -o size=8m tmpfs $scratch/shm'
    BINDMAP_SHM_DIR=$scratch/shm exec $memory node 4 rival"
like "a directory that fills meanwhile gives no SIGBUS" "$status $out" "^0 out of memory: .* 4194304 bytes .*No space left"
done_testing
