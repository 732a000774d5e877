# shellcheck shell=bash disable=SC2034
# Shared by the scripts that test placement, which source this in place of lib.sh.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

unset "${!OMP_@}" "${!CUDA_@}" "${!ROCR_@}" "${!HIP_@}" "${!SLURM_@}" "${!ZE_@}" "${!UCX_NET@}" "${!CRAY_@}"

# A program that prints its rank, then its CPUs or, if given names, those variables.
cat >"$scratch/tell" <<'SCRIPT'
#!/bin/bash
line=${IMITATED_RANK:-${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}}
for name; do line+=" ${!name-unset}"; done
while (($# == 0)) && read -r key value; do
    [[ $key == Cpus_allowed_list: ]] && line+=" $value"
done </proc/$$/status
echo "$line"
SCRIPT
chmod +x "$scratch/tell"
tell=$scratch/tell

# Join the lines that the ranks of COMMAND... tell, in rank order, with colons.
told() { "$@" | something | sort -n | cut -d' ' -f2- | paste -sd:; }

# The masks of the plan for OPTION..., in the same form.
planned() { "$bindmap" plan --json "$@" | jq -r '[.ranks[].cpus] | join(":")' | something; }

# field JQ OPTION...: that part of each rank in the plan.
field() { "$bindmap" plan --json "${@:2}" | jq -r "[.ranks[] | $1] | join(\" \")"; }

# imitate LAUNCHER N COMMAND...: start N ranks with the variables of flux, pals or torchrun, or of an
# unknown launcher. $EACH has more settings, in which @ stands for the rank.
imitate() {
    local rank settings each ranks=() job=$$.$RANDOM result=0
    for ((rank = 0; rank < $2; rank++)); do
        case $1 in
        flux) settings=("FLUX_JOB_"{"ID=$job","SIZE=$2",NNODES=1} "FLUX_TASK_"{RANK,LOCAL_ID}"=$rank" "PMI_RANK=$rank") ;;
        pals) settings=("PALS_"{"APID=$job",NODEID=0,"LOCAL_SIZE=$2"} "PALS_"{,LOCAL_}"RANKID=$rank") ;;
        torchrun) settings=("TORCHELASTIC_RUN_ID=$job" MASTER_PORT=29500 {,LOCAL_}{"RANK=$rank","WORLD_SIZE=$2"}
            "OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}") ;;
        unknown) settings=("LOCAL_RANK=$rank" "PMIX_NAMESPACE=$job") ;;
        esac
        read -ra each <<<"${EACH:-}"
        limited env "IMITATED_RANK=$rank" "${settings[@]}" "${each[@]//@/$rank}" "${@:3}" &
        ranks+=($!)
    done
    for rank in "${ranks[@]}"; do wait "$rank" || result=$?; done
    return $result
}

# A program that prints its rank, its CPUs on a pretend machine, and the variables that it is given.
cat >"$scratch/pretend" <<SCRIPT
#!/bin/bash
IFS=: read -ra masks <<<"\$BINDMAP_CPUS"
OWN_CPUS=\${masks[\${IMITATED_RANK:-\${OMPI_COMM_WORLD_RANK:-\$PMI_RANK}}]} exec "$tell" OWN_CPUS "\$@"
SCRIPT
chmod +x "$scratch/pretend"
tell_pretend=$scratch/pretend

# pci ADDRESS CLASS VENDOR:DEVICE [OS-DEVICE...]: a PCI device in hwloc's XML.
pci() {
    printf '<object type="PCIDev" pci_busid="0000:%s" pci_type="%s [%s] [0000:0000] 00">%s</object>' \
        "$1" "$2" "$3" "${*:4}"
}

# osdev NAME TYPE [KEY VALUE]: the types are 1 GPU, 2 network, 3 OpenFabrics, 5 co-processor.
osdev() {
    printf '<object type="OSDev" name="%s" osdev_type="%s">%s</object>' "$1" "$2" \
        "${3:+<info name=\"$3\" value=\"$4\"/>}"
}

# two_sockets FILE XML XML: write a machine of 2 x 4 cores with those devices in each package.
two_sockets() {
    lstopo-no-graphics -i 'pack:2 numa:1 core:4 pu:1' --of xml - |
        awk -v first="$2" -v second="$3" \
            '{ print } /<object type="Package"/ { print (seen++ ? second : first) }' >"$1"
}

# Four GPUs, of which the first two in PCI order are on the second socket.
gpu_machine=$scratch/gpus.xml
two_sockets "$gpu_machine" "$(pci 83:00.0 0302 10de:20b0)$(pci 84:00.0 0302 10de:20b0)" \
    "$(pci 03:00.0 0302 10de:20b0)$(pci 04:00.0 0302 10de:20b0)"

made=$srcdir/test/place/machines

# with_devices FILE SYNTHETIC XML...: write a machine with each XML beside one NUMA node, in turn.
with_devices() {
    lstopo-no-graphics -i "$2" --of xml - | awk -v all="$(IFS='|' && echo "${*:3}")" '
        BEGIN { split(all, devices, "|") }
        /<object type="NUMANode"/ { print devices[++seen] }
        { print }' >"$1"
}

# amd_gpu BUS NUMBER...: one PCI device, which ROCm lists under each number.
amd_gpu() {
    local number parts=''
    for number in "${@:2}"; do parts+=$(osdev "rsmi$number" 1); done
    pci "$1:00.0" 0380 1002:740c "$parts"
}

# 64 cores in four NUMA nodes and eight L3s, with CPU N + 64 beside CPU N; and eight GPU dies, whose
# numbers do not follow the NUMA nodes.
four_numa='pack:1 numa:4 l3:2 core:8 pu:2(indexes=2*64:1*2)'
eight_dies() {
    with_devices "$1" "$four_numa" "$(amd_gpu d1 4 && amd_gpu d6 5)" "$(amd_gpu c9 2 && amd_gpu ce 3)" \
        "$(amd_gpu d9 6 && amd_gpu de 7)" "$(amd_gpu c1 0 && amd_gpu c6 1)"
}

# real_machine NAME: the path of another project's description, if it is there.
real_machine() {
    find "${BINDMAP_TEST_TOPOLOGIES:-$scratch}/" "${BINDMAP_TEST_MACHINES:-$scratch}/" -name "$1.xml" | head -n 1 | grep .
}
