# shellcheck shell=bash disable=SC2034
# Shared by the scripts that test placement, which source this in place of lib.sh.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

unset "${!OMP_@}" "${!CUDA_@}" "${!ROCR_@}" "${!HIP_@}" "${!SLURM_@}"

# A program that prints its rank, then its CPUs or, if given names, those variables.
cat >"$scratch/tell" <<'SCRIPT'
#!/bin/bash
line=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}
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
