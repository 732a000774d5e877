#!/bin/bash
# Large shared arrays, and their pages on an emulated machine with two NUMA nodes.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
memory=$builddir/test/comm/job_array_memory

# The script runs itself with the argument "inside" on the emulated machine.
if [[ ${1:-} == inside ]]; then
    mpi() { LAUNCH_TIMEOUT=150 limited "$MPIEXEC" "$@"; }
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1
    ranks=()
    for cpus in 0 2 1-2; do ranks+=(: -n 1 taskset -c "$cpus" "$memory" numa 8 numa); done
    # The ranks' own memory policy must not decide where the array's pages go.
    numactl --preferred 1 bash -c "$(declare -f mpi limited); MPIEXEC=$MPIEXEC; mpi ${ranks[*]:1}"
    echo +memory >/sys/fs/cgroup/cgroup.subtree_control
    mkdir -p /sys/fs/cgroup/job/step
    echo 300M >/sys/fs/cgroup/job/memory.max
    echo $$ >/sys/fs/cgroup/job/step/cgroup.procs
    mpi -n 1 "$memory" node 400
    exit
fi

# fits NAME GIB: whether there is room for that much shared memory. If not, skip, even in CI.
fits() {
    (($(df -k --output=avail /dev/shm | tail -n 1) > $2 << 20 &&
        $(awk '/^MemAvailable/ {print $2}' /proc/meminfo) > ($2 + 2) << 20)) && return
    skip "$1" "needs $2 GiB of shared memory"
    return 1
}

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "large arrays" "the sanitizers' own memory would count"
    done_testing
fi

# To save time, each of the following runs on only one MPI, unless BINDMAP_TEST_LONG=1.
if [[ $MPI_NAME == openmpi || ${BINDMAP_TEST_LONG:-} == 1 ]]; then
    if fits "8 ranks and 1 GiB" 2; then
        run launch 8 "$memory" node 1024 pss
        like "8 ranks and 1 GiB take at most 1.05 GiB" "$out" '^(99|10[0-4]) done$'
    fi
    if fits "two copies of over 4 GiB" 9; then
        BINDMAP_TOPOLOGY='pack:2 core:2 pu:1' BINDMAP_CPUS=0:2 LAUNCH_TIMEOUT=200 \
            run launch 2 "$memory" package 4100
        is "two copies of over 4 GiB" "$out" "done"
    fi
fi
if [[ $MPI_NAME == mpich || ${BINDMAP_TEST_LONG:-} == 1 ]] && need_program qemu-system-x86_64 numactl; then
    LAUNCH_TIMEOUT=300 run limited "$tools/bigbox" 2x2x1 env "builddir=$builddir" bash "$0" inside
    is "pages lie in the rank's NUMA node, and alternate for a rank that spans two" \
        "$(grep 'done$' <<<"$out")" "100 0 50 done"
    like "a cgroup's limit gives an error, not a kill" "$out" "out of memory: .* 419430400 bytes .*cgroup"
fi
done_testing
