#!/bin/bash
# Test placement on nodes like those of computing centres: GPUs with tiles and partitions, NICs, the
# options for cores and memory, and the command lines that docs/placement.md recommends.
# shellcheck source=test/cli/common.sh disable=SC2016,SC2046,SC2001,SC2317
. "$(dirname "$0")/../cli/common.sh"
place=("$bindmap" run --place)
# A jq filter for the numbers under which a rank's runtime knows its GPUs.
numbers='[.gpus[].number] | map(tostring) | join(",")'
tiles=$fixtures/six-two-tile-gpus.xml switches=$fixtures/two-pcie-switches.xml \
    halves=$fixtures/gpus-on-two-of-four-numa.xml

dies=$generated/eight-gpu-dies.xml

# numa_of MACHINE MASKS: print the NUMA nodes that each mask touches, according to hwloc-calc.
numa_of() {
    local mask
    for mask in ${2//:/ }; do
        hwloc-calc -i "$1" --pi -I numa --lo $(sed 's/^/pu:/; s/,/ pu:/g' <<<"$mask")
    done | paste -sd' '
}

# ---- Parts of GPUs

partitions() {
    is "$2: four ranks each get the partitions of one APU" \
        "$(plan_field "$numbers" -n 4 --topology "$1")" \
        "0,1,2,3,4,5 6,7,8,9,10,11 12,13,14,15,16,17 18,19,20,21,22,23"
    is "$2: 24 ranks get one partition each" "$(plan_field "$numbers" -n 24 --topology "$1")" \
        "$(echo {0..23})"
}
on_machine four-apus partitions
is "twelve ranks get one GPU tile each" "$(plan_field "$numbers" -n 12 --topology "$tiles")" \
    "$(echo {0..11})"
is "six ranks each get both tiles of a card" "$(plan_field "$numbers" -n 6 --topology "$tiles")" \
    "0,1 2,3 4,5 6,7 8,9 10,11"
is "ranks get whole cards if the runtime numbers cards" \
    "$(ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE plan_field "$numbers" -n 6 --topology "$tiles")" \
    "0 1 2 3 4 5"
is "a mask of a card and a tile counts only if the runtime numbers cards" \
    "$(export ZE_AFFINITY_MASK=0.1 &&
    plan_field '[.gpus[].part] | tojson' -n 1 --topology "$tiles" &&
    ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE plan_field '.gpus[].part' -n 1 --topology "$tiles")" $'[]\n1'
"$bindmap" plan -n 12 --json --topology "$tiles" >"$scratch/tiles.json"
is "a report keeps one device for each card" \
    "$(jq -c '[.machines[0].devices[].parts // empty]' "$scratch/tiles.json")" "[2,2,2,2,2,2]"
is "a report with tiles is read back unchanged" \
    "$("$bindmap" show --json --from "$scratch/tiles.json")" "$(<"$scratch/tiles.json")"

migs=MIG-aaaa,MIG-bbbb,MIG-cccc
is "each rank gets one MIG instance" "$(CUDA_VISIBLE_DEVICES=$migs BINDMAP_TOPOLOGY=$switches \
    by_rank imitate pals 3 "${place[@]}" "$probe" CUDA_VISIBLE_DEVICES)" MIG-aaaa:MIG-bbbb:MIG-cccc
is "MIG instances are shared evenly, also in a saved plan" \
    "$(CUDA_VISIBLE_DEVICES=MIG-a,MIG-b "$bindmap" plan -n 4 --json --topology "$switches" |
    "$bindmap" show --json --from - | jq -r '[.ranks[].gpus[].uuid] | join(" ")')" \
    "MIG-a MIG-a MIG-b MIG-b"

# ---- CPUs beside GPUs

gpus_on_some_numa_nodes() {
    is "$2: each rank is on the NUMA node of its GPU" \
        "$(plan_field .levels.NUMANode -n 4 --threads 16 --topology "$1")" "1 2 6 7"
    is "$2: with all cores shared out, each rank includes a GPU's NUMA node" \
        "$(numa_of "$1" "$(planned_masks -n 4 --topology "$1")")" "0,1 2,3 4,6 5,7"
}
on_machine gpus-on-four-of-eight-numa gpus_on_some_numa_nodes
is "ranks go to the two of four NUMA nodes that have GPUs" \
    "$(plan_field .levels.NUMANode -n 2 --threads 1 --topology "$halves")" "2 3"
is "ranks that do not fit near a GPU take the other cores" \
    "$(planned_masks -n 4 --threads 1 --topology "$halves" | tr : '\n' | sort | paste -sd:)" 0:1:2:3
two_sockets "$scratch/lone.xml" "$(pci 03:00.0 0302 10de:20b0)" ""
is "ranks that share out the cores give up none for a GPU" \
    "$(planned_masks -n 4 --topology "$scratch/lone.xml")" 0-1:2-3:4-5:6-7

gpu_dies() {
    is "$2: a chosen GPU decides the CPUs" \
        "$(numa_of "$1" "$(EACH=ROCR_VISIBLE_DEVICES=@ BINDMAP_TOPOLOGY=$1 \
        by_rank imitate pals 8 "${place[@]}" "$pretend_probe")")" "3 3 1 1 0 0 2 2"
    is "$2: --reserve 1/l3 --smt off" \
        "$(planned_masks -n 8 --reserve 1/l3 --smt off --topology "$1")" \
        1-7:9-15:17-23:25-31:33-39:41-47:49-55:57-63
}
on_machine eight-gpu-dies gpu_dies
is "a chosen GPU decides the CPUs of a rank wider than a NUMA node" \
    "$(numa_of "$dies" "$(EACH=ROCR_VISIBLE_DEVICES=@ BINDMAP_TOPOLOGY=$dies \
    by_rank imitate pals 2 bash -c 'ROCR_VISIBLE_DEVICES=$((ROCR_VISIBLE_DEVICES * 4)) exec "$@"' \
    - "${place[@]}" --threads 32 "$pretend_probe")")" "2,3 0,1"
two_sockets "$scratch/wide.xml" "$(pci 03:00.0 0302 10de:20b0)" "$(pci 83:00.0 0302 10de:20b0)" 8
is "a chosen GPU does not starve its rank" \
    "$(EACH=CUDA_VISIBLE_DEVICES=@ BINDMAP_TOPOLOGY=$scratch/wide.xml by_rank imitate pals 2 \
    "${place[@]}" --within 7-15 "$pretend_probe")" 8-11:12-15
is "the first GPU in a script's list decides the CPUs" \
    "$(BINDMAP_TOPOLOGY=$gpu_machine by_rank imitate pals 2 \
    bash -c 'CUDA_VISIBLE_DEVICES=$((IMITATED_RANK * 2)),$((2 - IMITATED_RANK * 2)) exec "$@"' - \
    "${place[@]}" "$pretend_probe" CUDA_VISIBLE_DEVICES)" "4-7 0,2:0-3 2,0"

mpmd() {
    is "$2: MPMD lines with 8 threads and 1" \
        "$(BINDMAP_TOPOLOGY=$1 by_rank launch 4 "${place[@]}" --threads 8 "$pretend_probe" \
        : -n 4 "${place[@]}" --threads 1 "$pretend_probe")" 0-7:9-16:18-25:27-34:8:17:26:35
}
on_machine two-plain-sockets mpmd
is "MPMD lines get hardware threads when the cores are too few" \
    "$(BINDMAP_TOPOLOGY='core:4 pu:2' by_rank imitate pals 3 \
    bash -c 'exec "$0" run --place --threads $((IMITATED_RANK ? 2 : 4)) "$1"' "$bindmap" \
    "$pretend_probe")" 0-3:4-5:6-7

# ---- NICs

is "a rank gets the NIC on its GPU's PCIe switch" \
    "$(plan_field .nic.name -n 4 --topology "$switches")" "mlx5_0 mlx5_0 mlx5_1 mlx5_1"
# placed_on MACHINE RANKS ARGUMENT...: print what probes report under `bindmap run --place`.
placed_on() { BINDMAP_TOPOLOGY=$1 by_rank imitate pals "$2" "${place[@]}" "${@:3}"; }
is "the NIC is not exported by default" "$(placed_on "$switches" 2 "$probe" UCX_NET_DEVICES)" \
    unset:unset
is "--export-nic" \
    "$(placed_on "$switches" 2 --export-nic "$probe" UCX_NET_DEVICES FI_VERBS_DEVICE_NAME)" \
    "mlx5_0:1 mlx5_0:mlx5_1:1 mlx5_1"
is "--export-nic keeps the user's setting" \
    "$(UCX_NET_DEVICES=all placed_on "$switches" 2 --export-nic "$probe" UCX_NET_DEVICES)" all:all
two_sockets "$scratch/prefix.xml" \
    "$(pci 03:00.0 0207 15b3:1019 "$(osdev ib1 2)$(osdev mlx5_1 3)")" \
    "$(pci 83:00.0 0207 15b3:1019 "$(osdev ib10 2)$(osdev mlx5_10 3)")"
is "--export-nic tells mlx5_1 from mlx5_10" "$(placed_on "$scratch/prefix.xml" 2 --export-nic \
    "$probe" UCX_NET_DEVICES FI_VERBS_{DEVICE_NAME,IFACE})" \
    "mlx5_1:1 unset ib1:mlx5_10:1 mlx5_10 unset"
two_sockets "$scratch/opa.xml" "$(pci 03:00.0 0208 8086:24f0 "$(osdev hfi1_1 3)")" \
    "$(pci 83:00.0 0208 8086:24f0 "$(osdev hfi1_0 3)")"
is "--export-nic sets Omni-Path's variables" \
    "$(placed_on "$scratch/opa.xml" 2 --export-nic "$probe" FI_OPX_HFI_SELECT HFI_UNIT)" "1 1:0 0"
is "--export-nic sets libfabric's variable for Slingshot" "$(placed_on "$tiles" 2 \
    --export-nic "$probe" FI_CXI_DEVICE_NAME MPICH_OFI_NIC_POLICY)" "cxi0 unset:cxi4 unset"
is "--export-nic sets Cray MPICH's mapping" "$(CRAY_MPICH_VERSION=8 placed_on "$tiles" 2 \
    --export-nic "$probe" FI_CXI_DEVICE_NAME MPICH_OFI_NIC_{POLICY,MAPPING})" \
    "unset USER 0:0;4:1:unset USER 0:0;4:1"
is "--export-nic keeps the user's policy for Cray MPICH" \
    "$(CRAY_MPICH_VERSION=8 MPICH_OFI_NIC_POLICY=GPU placed_on "$tiles" 1 --export-nic "$probe" \
    FI_CXI_DEVICE_NAME MPICH_OFI_NIC_{POLICY,MAPPING})" "unset GPU unset"

# ---- Options

box=(--topology "$smt")
is "--reserve" "$(planned_masks -n 2 --reserve 1 "${box[@]}")" 2-7:8-15
is "--reserve accepts spaces and capitals" \
    "$(planned_masks -n 2 --reserve ' 2 / Package ' "${box[@]}")" 4-7:12-15
is "cores that the job lacks count as reserved" \
    "$(planned_masks -n 1 --within 2-7 --reserve 1 "${box[@]}")" 2-7
is "--smt off" "$(plan_field '"\(.cpus) \(.threads)"' -n 2 --smt OFF "${box[@]}")" \
    "0,2,4,6 4 8,10,12,14 4"
is "--smt on" "$(plan_field .omp_places -n 4 --smt on "${box[@]}")" \
    "{0},{1},{2},{3} {4},{5},{6},{7} {8},{9},{10},{11} {12},{13},{14},{15}"
is "--smt on --threads" "$(planned_masks -n 2 --smt on --threads 4 "${box[@]}")" 0-3:8-11
is "--memory bind" "$(plan_field .memory -n 2 --memory bind "${box[@]}")" "bind:0 bind:1"
is "--memory interleave" "$(plan_field .memory -n 2 --memory interleave "${box[@]}") $(plan_field \
    .memory -n 2 --memory interleave --topology "$dies")" \
    "interleave:0-1 interleave:0-1 interleave:0-1 interleave:2-3"
is "--memory bandwidth" "$(plan_field .memory -n 2 --memory bandwidth --topology "$tiles")" \
    "prefer:2 prefer:3"
if $HWLOC_HAS_KINDS; then
    hwloc-annotate "$tiles" "$scratch/slow.xml" \
        numa:0 memattr Bandwidth "$(hwloc-calc -i "$tiles" package:0)" 200000
    hwloc-annotate "$scratch/slow.xml" "$scratch/slow.xml" \
        numa:1 memattr Bandwidth "$(hwloc-calc -i "$tiles" package:0)" 30000
    is "--memory bandwidth follows the firmware's figures, if there are any" "$(plan_field .memory \
        -n 2 --memory bandwidth --topology "$scratch/slow.xml")" "prefer:0 prefer:3"
else
    skip "--memory bandwidth follows the firmware's figures" "it is tested from hwloc 2.4 on"
fi
is "--emit slurm applies --reserve, --smt and --memory" \
    "$("$bindmap" plan -n 2 --reserve 1/numa --smt off --memory bind --emit slurm "${box[@]}")" \
    "--ntasks-per-node=2 --cpu-bind=mask_cpu:0x54,0x5400 --mem-bind=mask_mem:0x1,0x2"
run "$bindmap" plan -n 2 --emit hydra --topology "$switches"
like "--emit says that it leaves out the GPUs" "$status $out $err" \
    "^0 .*-ppn 2 -bind-to user:0\+1,2\+3 bindmap: .*cannot give .* GPUs"
refuses "a memory policy that Hydra cannot set is refused" "hydra cannot set --memory bind" plan \
    -n 2 --memory bind --emit hydra "${box[@]}"
refuses "a memory policy that srun cannot set is refused" "slurm cannot set --memory interleave" \
    plan -n 2 --memory interleave --emit slurm "${box[@]}"
refuses "--reserve with an unknown level" "--reserve: '1/l9' is not" plan -n 2 \
    --reserve 1/l9 "${box[@]}"
refuses "--reserve with a level that the machine lacks" "has no l3" plan -n 2 --reserve 1/l3 \
    --topology 'core:4 pu:1'
refuses "all cores reserved" "leaves the job no core" plan -n 2 --reserve 4/package "${box[@]}"
refuses "a bad --smt" "neither off nor on" plan -n 2 --smt 2 "${box[@]}"
refuses "a bad --memory" "'fast' is not local" plan -n 2 --memory fast "${box[@]}"
refuses "--smt without --place" "need --place" run --smt off true
is "--no-collectives" "$(by_rank "$bindmap" run --no-collectives "$probe" BINDMAP_COLLECTIVES)" 0
if (($(hwloc-calc --version | grep -oE '[0-9]+' | head -n 1) < 3)); then
    sed 's/<topology version="2.0"/<topology version="3.0"/' "$halves" >"$scratch/v3.xml"
    refuses "XML of hwloc 3" "version 3.*--export-xml-flags v2" plan -n 1 \
        --topology "$scratch/v3.xml"
fi

# ---- The manual's lines

# manual NODE MACHINE EXPECTED COMMAND...: take the rank count and the options from the table row of
# docs/placement.md that starts with NODE. With those on MACHINE, the ranks of COMMAND must print
# EXPECTED, and the plan must have no finding.
manual() {
    local ranks options
    read -r ranks options < <(sed \
        -n "s/^| $1[^|]*| \`mpiexec -n \([0-9]*\) bindmap run --place\(.*\) -- .*/\1\2/p" \
        "$srcdir/docs/placement.md")
    read -ra options <<<"$options"
    is "manual: $1" "$(BINDMAP_TOPOLOGY=$2 by_rank imitate pals "$ranks" "${place[@]}" \
        "${options[@]}" "${@:4}")" "$3"
    is "manual: $1 has no finding" \
        "$("$bindmap" plan -n "$ranks" "${options[@]}" --json --topology "$2" | finding_ids)" ""
}
# first_gpu VARIABLE: print a shell command that probes only the first GPU of that list.
first_gpu() { echo "$1=\${$1%%,*} exec $pretend_probe $1"; }
manual "Four GPUs on one socket" "$generated/four-gpus-on-one-socket.xml" \
    "0-15 3:16-31 2:32-47 1:48-63 0" bash -c "$(first_gpu CUDA_VISIBLE_DEVICES)"
manual "Eight GPU dies" "$dies" "1-7 4:9-15 5:17-23 2:25-31 3:33-39 6:41-47 7:49-55 0:57-63 1" \
    bash -c "$(first_gpu ROCR_VISIBLE_DEVICES)"
manual "Six GPUs of two tiles" "$tiles" \
    "1-8 0:9-16 1:18-25 2:26-33 3:35-42 4:43-50 5:53-60 6:61-68 7:70-77 8:78-85 9:87-94 10:95-102 11" \
    "$pretend_probe" ZE_AFFINITY_MASK
four_cores_each=$(for r in {0..23}; do
    echo "$((4 * r))-$((4 * r + 3)),$((4 * r + 96))-$((4 * r + 99)) $r"
done | paste -sd:)
manual "Four APUs" "$generated/four-apus.xml" "$four_cores_each" \
    bash -c "$(first_gpu ROCR_VISIBLE_DEVICES)"
manual "CPUs only" 'pack:2 numa:4 l3:2 core:8 pu:2(indexes=2*128:1*2)' \
    "$(for r in {0..15}; do echo "$((8 * r))-$((8 * r + 7)) 8"; done | paste -sd:)" \
    "$pretend_probe" OMP_NUM_THREADS
done_testing
