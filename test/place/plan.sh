#!/bin/bash
# Test `bindmap plan` on described machines, and which GPUs and NICs it finds on them.
# shellcheck source=test/place/common.sh
. "$(dirname "$0")/common.sh"

# A jq filter for the PCI bus numbers of a rank's GPUs.
gpus='[.gpus[].pci[5:7]] | join(",")'

is "a rank gets the nearest GPU, whatever its local rank" \
    "$(plan_field "$gpus" -n 4 --topology "$gpu_machine")" \
    "83 84 03 04"
is "with fewer ranks than GPUs, each gets several" \
    "$(plan_field "$gpus" -n 2 --topology "$gpu_machine")" "83,84 03,04"
is "--ranks-per-gpu" "$(plan_field "$gpus" -n 4 --ranks-per-gpu 2 --topology "$gpu_machine")" \
    "83 83 03 03"
is "only visible GPUs are used, under the runtime's numbers" \
    "$(CUDA_VISIBLE_DEVICES=1,2 plan_field '.gpus[0] | "\(.pci[5:7])=\(.number)"' -n 2 \
        --topology "$gpu_machine")" "83=1 04=0"

# devices NAME XML EXPECTED: on a machine with the devices in XML, a single rank gets the GPUs and
# the NIC at the PCI addresses in EXPECTED.
devices() {
    two_sockets "$scratch/machine.xml" "$2" ""
    is "$1" "$(plan_field '[.gpus[].pci, .nic.pci // empty | .[5:]] | join(",")' -n 1 \
        --topology "$scratch/machine.xml")" "$3"
}
devices "a GPU that CUDA, NVML and OpenCL all list counts once" \
    "$(pci 18:00.0 0302 10de:1eb8 "$(osdev cuda0 5)" \
    "$(osdev nvml0 1 NVIDIAUUID GPU-1234)" "$(osdev opencl0d0 5)")" 18:00.0
is "the GPU's UUID comes from NVML" \
    "$(plan_field '.gpus[0].uuid' -n 1 --topology "$scratch/machine.xml")" GPU-1234
devices "an OpenCL entry outside its PCI device adds no GPU" \
    "$(pci 18:00.0 0302 10de:2335)$(osdev opencl0d0 5)" 18:00.0
devices "servers' VGA chips and plain Ethernet are ignored" "$(pci 02:00.0 0300 1a03:2000)$(
    pci 03:00.0 0300 1002:515e)$(pci 04:00.0 0200 8086:1533 "$(osdev eno1 2)")" ""
devices "a discrete GPU is preferred to integrated graphics" \
    "$(pci 00:02.0 0300 8086:a7a0)$(pci 01:00.0 1200 1002:74a1)" \
    01:00.0
devices "an Intel GPU and a Slingshot NIC are found" "$(pci 18:00.0 0380 8086:0bda)$(
    pci 41:00.0 0200 17db:0501 "$(osdev hsn0 2)")" 18:00.0,41:00.0
devices "an active InfiniBand port is preferred to a down one and to Ethernet" \
    "$(pci 01:00.0 0200 8086:37d2 "$(osdev irdma0 3)")$(
    pci 41:00.0 0207 15b3:1019 "$(osdev mlx5_0 3 Port1State 1)")$(
    pci 41:00.1 0207 15b3:1019 "$(osdev mlx5_1 3 Port1State 4)")" 41:00.1

# In this machine, the first core is above its L1 caches and the second is below its L1 cache. hwloc
# can build such a tree when a hardware thread is offline.
object() {
    echo "<object type=\"$1\" cpuset=\"$2\" complete_cpuset=\"$2\"" \
        "nodeset=\"1\" complete_nodeset=\"1\" $3>${*:4}</object>"
}
l1='depth="1" cache_type="1"'
echo "<topology version=\"2.0\">$(object Machine 7 'allowed_cpuset="7" allowed_nodeset="1"' \
    "$(object NUMANode 7 'os_index="0"')" \
    "$(object Core 3 '' "$(object L1Cache 1 "$l1" "$(object PU 1 'os_index="0"')")" \
        "$(object L1Cache 2 "$l1" "$(object PU 2 'os_index="1"')")")" \
    "$(object L1Cache 4 "$l1" "$(object Core 4 '' "$(object PU 4 'os_index="2"')")")")</topology>" \
    >"$scratch/depths.xml"
is "cores at two depths of hwloc's tree are all numbered" \
    "$(plan_field .levels.Core -n 2 --topology "$scratch/depths.xml")" "0 1"

box=(--topology 'pack:2 numa:1 core:4 pu:2')
is "--within" "$(planned_masks -n 2 --within 4-11 "${box[@]}")" 4-7:8-11
is "OMP_NUM_THREADS stands for --threads" "$(OMP_NUM_THREADS=2 planned_masks -n 2 "${box[@]}")" \
    0-3:8-11
is "each thread's place is a core" "$(plan_field .omp_places -n 2 --threads 2 "${box[@]}")" \
    "{0,1},{2,3} {8,9},{10,11}"
is "--emit slurm writes masks of more than 64 CPUs" \
    "$("$bindmap" plan -n 2 --emit slurm --topology pu:72)" \
    "--ntasks-per-node=2 --cpu-bind=mask_cpu:0xfffffffff,0xfffffffff000000000"

is "--emit intelmpi" "$("$bindmap" plan -n 2 --emit intelmpi "${box[@]}")" \
    "-ppn 2 -genv I_MPI_PIN_DOMAIN=[0xff,0xff00]"

part=(--topology 'pack:2 numa:4 core:16 pu:1' --within 15-64)
is "NUMA nodes with one usable core stay idle" "$(planned_masks -n 4 "${part[@]}")" \
    16-23:24-31:32-47:48-63
is "check says of those masks what plan says" \
    "$("$bindmap" check --json "${part[@]}" --cpus 16-23:24-31:32-47:48-63 |
    jq -c '[.findings[].id]')" \
    "$("$bindmap" plan -n 4 --json "${part[@]}" | jq -c '[.findings[].id]' | something)"

# refuses TEXT OPTION...: `bindmap plan` exits 2, with one line of error that contains TEXT.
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
    is "$2: --cpu-kind performance" "$(planned_masks -n 1 --cpu-kind performance --topology "$1")" \
        0-11
}
if $HWLOC_HAS_KINDS; then
    on_machine two-cpu-kinds performance_cores
else
    skip "--cpu-kind performance" "hwloc has no CPU kinds before 2.4"
fi

# placement FILE: what a plan for four ranks gives each, without the addresses of its devices.
placement() {
    plan_field '[.cpus, .levels, [.gpus[].number], .nic.name] | tojson' -n 4 --topology "$1" |
        something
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
