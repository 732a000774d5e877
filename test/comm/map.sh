#!/bin/bash
# Maps of real jobs, on one host and on several.
# shellcheck source=test/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"
job=$builddir/test/comm/job_map
rank='${OMPI_COMM_WORLD_RANK:-$PMI_RANK}'

ok "no launcher" limited "$tools/isolate" "$job"
mkdir "$scratch/shm"
BINDMAP_SHM_DIR=$scratch/shm ok "one host" launch 5 "$job"
is "no file is left" "$(ls -A "$scratch/shm")" ""
BINDMAP_SHM_DIR=$scratch/none ok "a missing directory" launch 3 "$job" "No such file"
mkdir "$scratch"/shm{0,1}
ok "two directories under one hostname are two nodes" launch 4 sh -c "
    export TEST_HOST=\$(($rank % 2))
    BINDMAP_SHM_DIR=$scratch/shm\$TEST_HOST exec $job"

ok "threads make maps of different communicators" launch 3 "$builddir/test/comm/job_threads"
if [[ $MPI_HAS_SESSIONS == yes ]]; then
    ok "sessions" launch 2 "$builddir/test/comm/job_sessions"
fi

if (($(nproc) > 1)); then
    OMP_PROC_BIND=true OMP_PLACES=threads run launch 1 "$builddir/test/comm/job_openmp"
    is "the mask is the rank's, not its pinned thread's" "$out" "1 $(nproc)"
fi

if need_root; then
    ok "round-robin ranks" launch_on 0,1,2,0,1,2 "$job"
    ok "3+1+2 ranks, with names that differ after the first dot" launch_on 0,0,0,1,2,2 sh -c '
        export TEST_HOST=$(hostname | tr -d a-z)
        exec unshare --uts sh -c "hostname node.rack$TEST_HOST && exec $0"' "$job"
    ok "hostnames and IPC namespaces over one directory are one node" launch_on 0,1,0,1 \
        env TEST_HOST=0 BINDMAP_SHM_DIR="$scratch/shm" "$job"

    # with_directory MOUNT-OPTIONS FILL CAUSE: node1 alone has the bad directory.
    with_directory() {
        launch_on 0,1,0,1 sh -c "
            export BINDMAP_SHM_DIR=$scratch/shm
            options=size=64m fill=0
            [ \$(hostname) = node0 ] || options=$1 fill=$2
            flock $scratch sh -c \"mountpoint -q $scratch/shm || {
                mount -t tmpfs -o \$options tmpfs $scratch/shm
                [ \$fill = 0 ] || fallocate -l \$fill $scratch/shm/filler; }\"
            exec $job '$3'"
    }
    ok "a full directory on one host" with_directory size=1m 1m "0 bytes free"
    ok "a tiny directory on one host" with_directory size=4k 0 "may take only half"
    ok "a read-only directory on one host" with_directory ro 0 "Read-only"
fi
done_testing
