#!/bin/bash
# Lend on an emulated machine of 2 sockets x 4 cores, under a real kernel: borrowed CPUs stay in the
# rank's NUMA node and cgroup. The script boots the machine, and runs itself there with the argument
# "inside".
# shellcheck source=test/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"

if [[ ${1:-} != inside ]]; then
    if [[ -n $SANITIZER_FLAGS || $MPI_NAME != mpich ]]; then
        skip "two sockets" "run once, on MPICH without sanitizers"
    elif need_program qemu-system-x86_64; then
        LAUNCH_TIMEOUT=400 limited "$tools/bigbox" 2x4x1 env "builddir=$builddir" bash "$0" inside
        exit
    fi
    done_testing
fi

# borrowed [PREFIX...]: print the CPUs that the threads of rank 0 get while four other ranks wait.
borrowed() {
    LAUNCH_TIMEOUT=150 limited "$MPIEXEC" -n 5 "$@" "$bindmap" run --place --within 0-2,4-5 --lend -- \
        "$builddir/test/lend/job_lend" print_cpus | sed 's/ print_cpus//'
}
is "rank 0 borrows the cores of its NUMA node, and no others" "$(borrowed)" "0 1 2"

echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/first && echo 0-1 >/sys/fs/cgroup/first/cpuset.cpus
is "... and only those in its cgroup" \
    "$(borrowed bash -c '((PMI_RANK > 1)) || echo $$ >/sys/fs/cgroup/first/cgroup.procs; exec "$@"' -)" "0 1"
done_testing
