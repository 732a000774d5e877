#!/bin/bash
# Test real bindings on an emulated machine of 2 sockets x 4 cores x 2 threads: the options that
# `bindmap plan` emits, `bindmap run --place`, and `bindmap show` compared with hwloc's tools.
# The script boots the machine once, and runs itself there with the argument "inside". Emulation is
# slow, so only the parts "quick" and "memory" run, unless the arguments name other part_* functions
# or BINDMAP_TEST_LONG=1.
# shellcheck source=test/place/common.sh disable=SC2016,SC2046
. "$(dirname "$0")/common.sh"

if [[ ${1:-} != inside ]]; then
    (($#)) || set -- quick memory
    [[ ${BINDMAP_TEST_LONG:-} != 1 ]] || set -- quick emit place memory show cgroup offline
    if [[ -n $SANITIZER_FLAGS ]]; then
        skip "two sockets" "too slow with sanitizers"
    elif need_program qemu-system-x86_64; then
        cc -D_GNU_SOURCE -fopenmp -o "$scratch/omp" "$srcdir/test/place/omp_where.c"
        LAUNCH_TIMEOUT=$((200 * $#)) limited "$tools/bigbox" env "builddir=$builddir" \
            bash "$0" inside "$scratch/omp" "$@"
        exit
    fi
    done_testing
fi

omp=$2
cd "$scratch" || exit
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1
place=("$bindmap" run --place)
mpi() { LAUNCH_TIMEOUT=150 limited "$MPIEXEC" "$@"; }
launcher=$([[ $MPI_NAME == mpich ]] && echo hydra || echo openmpi)

# emitted EXPECTED RANKS [OPTION...]: the launcher options from `bindmap plan --emit` bind the ranks
# to the masks in EXPECTED.
emitted() {
    local options
    options=$("$bindmap" plan --emit "$launcher" -n "${@:2}" 2>/dev/null)
    # shellcheck disable=SC2086
    is "-n ${*:2}: $options" "$(by_rank mpi -n "$2" $options "$probe")" "$1"
}

# This wrapper saves a rank's real mask in the file mask.RANK, and then runs the command.
cat >save-mask <<'SCRIPT'
#!/bin/bash
hwloc-bind --get >"mask.${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
exec "$@"
SCRIPT
chmod +x save-mask
# shown NAME RANKS ARGUMENT...: `bindmap show` puts each rank on the package, NUMA node and core
# that hwloc-calc finds for its real mask.
shown() {
    local rank level indices expected=''
    run mpi -n "${@:2}" ./save-mask "$bindmap" show --json
    lstopo-no-graphics --disallowed --no-io -f machine.xml
    for ((rank = 0; rank < $2; rank++)); do
        for level in Package NUMANode Core; do
            indices=$(hwloc-calc --disallowed -i machine.xml -I "$level" "$(<"mask.$rank")")
            [[ $indices == *,* ]] && indices=-1
            expected+=" $indices"
        done
    done
    is "show: $1" \
        "$(jq -r '[.ranks[].levels | .Package, .NUMANode, .Core] | join(" ")' <<<"$out")" \
        "${expected# }"
}

# cgroup NAME CPUS: create a cgroup that is limited to those CPUs.
cgroup() { mkdir "/sys/fs/cgroup/$1" && echo "$2" >"/sys/fs/cgroup/$1/cpuset.cpus"; }
echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
cgroup rank0 9 && cgroup rank1 0-7 && cgroup rank2 0-7 && cgroup job 2-5,8-13
own_cgroup=(bash -c
    'echo $$ >/sys/fs/cgroup/rank${OMPI_COMM_WORLD_RANK:-$PMI_RANK}/cgroup.procs; exec "$@"' -)

part_quick() {
    emitted 0-3:4-7:8-11:12-15 4
    emitted 0:1:2-3:8-9 4 --within 0-3,8-9
    is "--place keeps to taskset on mpiexec, and undoes its binding" \
        "$(by_rank limited taskset -c 4-11 "$MPIEXEC" -n 2 --bind-to core "${place[@]}" "$probe")" \
        4-7:8-11
}

part_emit() {
    emitted 0-1:8-9 2 --threads 1
    emitted 0-3:4-7:8-15 3
    emitted 0:1:2-3:4-5:6-7:8-9:10-11:12-13:14-15 9
}

part_place() {
    is "--place with each rank in a cgroup" \
        "$(by_rank mpi -n 3 --bind-to none "${own_cgroup[@]}" "${place[@]}" "$probe")" 9:0-3:4-7
    is "--place keeps to taskset on every rank" \
        "$(by_rank mpi -n 2 --bind-to none taskset -c 6-9 "${place[@]}" "$probe")" 6-7:8-9
    like "--place makes memory local" "$("${place[@]}" head -1 /proc/self/numa_maps)" " local "
    like "--place keeps an existing memory policy" \
        "$(hwloc-bind --membind numa:1 --strict -- "${place[@]}" \
        head -1 /proc/self/numa_maps)" " bind:1 "
    is "OpenMP threads of two ranks" \
        "$(mpi -n 2 "${place[@]}" --threads 2 "$omp" | sort -k2n | paste -sd:)" \
        "0 0,1:1 2,3:0 8,9:1 10,11"
}

# Each rank prints its memory policy, and the NUMA nodes that really hold the pages of its heap.
part_memory() {
    local heap=(bash \
        -c 'echo "${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $(grep -m 1 heap /proc/$$/numa_maps |
        grep -oE "(local|bind:|interleave:|prefer:)[0-9-]*|N[0-9]" | xargs)"')
    is "--memory bind" "$(by_rank mpi -n 2 "${place[@]}" --memory bind "${heap[@]}")" \
        "bind:0 N0:bind:1 N1"
    is "--memory interleave" "$(by_rank mpi -n 2 "${place[@]}" --memory interleave "${heap[@]}")" \
        "interleave:0-1 N0 N1:interleave:0-1 N0 N1"
    is "--memory bandwidth" "$(by_rank mpi -n 2 "${place[@]}" --memory bandwidth "${heap[@]}")" \
        "prefer:0 N0:prefer:1 N1"
    is "--reserve and --smt off" \
        "$(by_rank mpi -n 2 "${place[@]}" --reserve 1/package --smt off "$probe")" 2,4,6:10,12,14
    emitted 2,4,6:10,12,14 2 --reserve 1/package --smt off

    local remote=(hwloc-bind --membind numa:1 --strict -- "${place[@]}" --within 0-7) fix
    fix=$("${remote[@]}" "$bindmap" check --json |
        jq -r '.findings[] | select(.id == "remote-memory") | .fix')
    like "memory on the other socket is found" "$fix" "--memory local"
    like "the fix for remote memory works" "$("${remote[@]}" --memory local "$bindmap" check)" \
        "no findings"
}

part_show() {
    shown "bound to cores" 3 --bind-to core
    shown "bound to NUMA nodes" 2 --bind-to numa --map-by numa
    shown "ranks in cgroups, of which rank 0's is the smallest" 2 --bind-to none "${own_cgroup[@]}"
}

part_cgroup() {
    echo $$ >/sys/fs/cgroup/job/cgroup.procs
    emitted 2-5:8-9:10-13 3
    is "--place in the job's cgroup" "$(by_rank mpi -n 2 "${place[@]}" "$probe")" 2-5:8-13
    echo $$ >/sys/fs/cgroup/cgroup.procs
}

part_offline() {
    for cpu in 2 3; do echo 0 >"/sys/devices/system/cpu/cpu$cpu/online"; done
    emitted 0-1,4-7:8-15 2
    shown "an offline core" 2 --bind-to core
    # hwloc now has cores at two depths, which its tools and the launchers cannot number.
    echo 0 >/sys/devices/system/cpu/cpu9/online
    is "half a core offline" "$(planned_masks -n 7)" 0-1:4-5:6-7:8:10-11:12-13:14-15
}

for part in "${@:3}"; do "part_$part"; done
done_testing
