#!/bin/bash
# bindmap plan on described machines, and the devices that it finds there.
# shellcheck source=test/place/common.sh
. "$(dirname "$0")/common.sh"

gpus='[.gpus[].pci[5:7]] | join(",")'

is "the nearest GPU, not number local_rank" "$(plan_field "$gpus" -n 4 --topology "$gpu_machine")" \
    "83 84 03 04"
is "several GPUs each" "$(plan_field "$gpus" -n 2 --topology "$gpu_machine")" "83,84 03,04"
is "--ranks-per-gpu" "$(plan_field "$gpus" -n 4 --ranks-per-gpu 2 --topology "$gpu_machine")" \
    "83 83 03 03"
is "only visible GPUs, under the runtime's numbers" \
    "$(CUDA_VISIBLE_DEVICES=1,2 plan_field '.gpus[0] | "\(.pci[5:7])=\(.number)"' -n 2 \
        --topology "$gpu_machine")" "83=1 04=0"

# devices NAME XML EXPECTED: what one rank gets on a machine with those devices.
devices() {
    two_sockets "$scratch/machine.xml" "$2" ""
    is "$1" "$(plan_field '[.gpus[].pci, .nic.pci // empty | .[5:]] | join(",")' -n 1 \
        --topology "$scratch/machine.xml")" "$3"
}
devices "one GPU listed by CUDA, NVML and OpenCL" "$(pci 18:00.0 0302 10de:1eb8 "$(osdev cuda0 5)" \
    "$(osdev nvml0 1 NVIDIAUUID GPU-1234)" "$(osdev opencl0d0 5)")" 18:00.0
is "its UUID" "$(plan_field '.gpus[0].uuid' -n 1 --topology "$scratch/machine.xml")" GPU-1234
devices "a bare GPU with an OpenCL entry elsewhere" \
    "$(pci 18:00.0 0302 10de:2335)$(osdev opencl0d0 5)" 18:00.0
devices "servers' VGA chips and plain Ethernet are nothing" "$(pci 02:00.0 0300 1a03:2000)$(
    pci 03:00.0 0300 1002:515e)$(pci 04:00.0 0200 8086:1533 "$(osdev eno1 2)")" ""
devices "integrated graphics give way" "$(pci 00:02.0 0300 8086:a7a0)$(pci 01:00.0 1200 1002:74a1)" \
    01:00.0
devices "an Intel GPU and a Slingshot NIC" "$(pci 18:00.0 0380 8086:0bda)$(
    pci 41:00.0 0200 17db:0501 "$(osdev hsn0 2)")" 18:00.0,41:00.0
devices "a NIC's working port, before Ethernet" "$(pci 01:00.0 0200 8086:37d2 "$(osdev irdma0 3)")$(
    pci 41:00.0 0207 15b3:1019 "$(osdev mlx5_0 3 Port1State 1)")$(
    pci 41:00.1 0207 15b3:1019 "$(osdev mlx5_1 3 Port1State 4)")" 41:00.1

# The L1s of one core lie under it and the other's above it, as when a thread is offline.
object() { echo "<object type=\"$1\" cpuset=\"$2\" complete_cpuset=\"$2\" nodeset=\"1\" complete_nodeset=\"1\" $3>${*:4}</object>"; }
l1='depth="1" cache_type="1"'
echo "<topology version=\"2.0\">$(object Machine 7 'allowed_cpuset="7" allowed_nodeset="1"' \
    "$(object NUMANode 7 'os_index="0"')" \
    "$(object Core 3 '' "$(object L1Cache 1 "$l1" "$(object PU 1 'os_index="0"')")" \
        "$(object L1Cache 2 "$l1" "$(object PU 2 'os_index="1"')")")" \
    "$(object L1Cache 4 "$l1" "$(object Core 4 '' "$(object PU 4 'os_index="2"')")")")</topology>" \
    >"$scratch/depths.xml"
is "cores at two depths" "$(plan_field .levels.Core -n 2 --topology "$scratch/depths.xml")" "0 1"

box=(--topology 'pack:2 numa:1 core:4 pu:2')
is "--within" "$(planned_masks -n 2 --within 4-11 "${box[@]}")" 4-7:8-11
is "OMP_NUM_THREADS stands for --threads" "$(OMP_NUM_THREADS=2 planned_masks -n 2 "${box[@]}")" 0-3:8-11
is "thread places" "$(plan_field .omp_places -n 2 --threads 2 "${box[@]}")" "{0,1},{2,3} {8,9},{10,11}"
is "masks wider than a word for srun" "$("$bindmap" plan -n 2 --emit slurm --topology pu:72)" \
    "--ntasks-per-node=2 --cpu-bind=mask_cpu:0xfffffffff,0xfffffffff000000000"

# refuses TEXT OPTION...
refuses() {
    run "$bindmap" plan "${@:2}" "${box[@]}"
    like "refused: ${*:2}" "$status $out$err" "^2 bindmap: [^"$'\n'"]*$1[^"$'\n'"]*\$"
}
refuses "how many ranks" --json
refuses "most that would is 16 ranks" -n 17
refuses "2 ranks of 8 threads, or 1 rank of 9" -n 2 --threads 9
refuses "'fast' is neither" -n 2 --cpu-kind fast
refuses "an efficiency core" -n 2 --cpu-kind Efficiency
refuses "no CPU 16" -n 2 --within 15-16
refuses "need 2 GPUs, but the node has 0" -n 2 --ranks-per-gpu 1
refuses "'lsf' is not" -n 2 --emit lsf

list_machines "$gpu_machine"
for file in "${machines[@]}"; do
    "$bindmap" plan -n 4 --json --topology "$file" >"$scratch/plan.json"
    ok "check passes the plan for ${file##*/}" "$bindmap" check --from "$scratch/plan.json"
done

gpus_are_local() {
    local gpu numa_nodes=''
    for gpu in $(plan_field '.gpus[].pci' -n 8 --topology "$1"); do
        numa_nodes+=" $(hwloc-calc -i "$1" "pci=$gpu" -I numa)"
        echo "$gpu"
    done >"$scratch/gpus"
    is "$2: each GPU is on its rank's NUMA node" "${numa_nodes# }" \
        "$(plan_field .levels.NUMANode -n 8 --topology "$1")"
    is "$2: no two ranks have the same GPU" "$(sort -u "$scratch/gpus" | wc -l)" 8
}
on_machine eight-gpu-dies gpus_are_local

performance_cores() {
    is "$2: --cpu-kind performance" "$(planned_masks -n 1 --cpu-kind performance --topology "$1")" 0-11
}
on_machine two-cpu-kinds performance_cores

# placement FILE: what a plan for four ranks gives each, without the addresses of its devices.
placement() {
    plan_field '[.cpus, .levels, [.gpus[].number], .nic.name] | tojson' -n 4 --topology "$1" | something
}

lstopo-no-graphics -i "$generated/eight-gpu-dies.xml" --export-xml-flags v1 "$scratch/v1.xml"
is "a description in the XML format of hwloc 1 gives the same masks" \
    "$(planned_masks -n 8 --topology "$scratch/v1.xml")" \
    "$(planned_masks -n 8 --topology "$generated/eight-gpu-dies.xml")"

# A generated machine stands in for a real one only if bindmap treats the two alike.
while read -r name _; do
    real=$(real_machine "$name") || continue
    is "$name gets the same plan as ${real##*/}" \
        "$(placement "$generated/$name.xml")" "$(placement "$real")"
done <"$generated/index"
done_testing
