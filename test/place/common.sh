# shellcheck shell=bash disable=SC2034
# Helpers and machine descriptions for the scripts that test placement. They source this file in
# place of lib.sh.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

unset "${!OMP_@}" "${!CUDA_@}" "${!ROCR_@}" "${!HIP_@}" "${!SLURM_@}" "${!ZE_@}" "${!UCX_NET@}" \
    "${!CRAY_@}" "${!FI_VERBS_@}" {OPENBLAS,GOTO,MKL,BLIS,NUMEXPR,NUMBA}_NUM_THREADS

# $probe [VARIABLE...] is a program to start as a rank. It prints one line: its rank, and then the
# values of the variables or, if none is named, the CPUs that it may run on.
cat >"$scratch/probe" <<'SCRIPT'
#!/bin/bash
line=${IMITATED_RANK:-${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}}
for name; do line+=" ${!name-unset}"; done
while (($# == 0)) && read -r key value; do
    [[ $key == Cpus_allowed_list: ]] && line+=" $value"
done </proc/$$/status
echo "$line"
SCRIPT
chmod +x "$scratch/probe"
probe=$scratch/probe

# by_rank COMMAND...: run a job of probes, and print their lines in rank order, without the ranks
# and joined by colons. For example, "0-3:4-7" is the CPUs of two ranks.
by_rank() { "$@" | something | sort -n | cut -d' ' -f2- | paste -sd:; }

# planned_masks OPTION...: print the ranks' masks from `bindmap plan`, joined by colons.
planned_masks() { "$bindmap" plan --json "$@" | jq -r '[.ranks[].cpus] | join(":")' | something; }

# plan_field JQ OPTION...: apply the jq filter to each rank of `bindmap plan`, and print the
# results.
plan_field() { "$bindmap" plan --json "${@:2}" | jq -r "[.ranks[] | $1] | join(\" \")"; }

# imitate LAUNCHER N COMMAND...: start N ranks with the variables of flux, pals or torchrun, of
# srun on a cray, or of an unknown launcher. $EACH can list more settings, as NAME=VALUE, in which
# @ stands for the rank.
imitate() {
    local rank settings each ranks=() job=$$.$RANDOM result=0
    for ((rank = 0; rank < $2; rank++)); do
        case $1 in
        flux) settings=("FLUX_JOB_"{"ID=$job","SIZE=$2",NNODES=1} \
            "FLUX_TASK_"{RANK,LOCAL_ID}"=$rank" "PMI_RANK=$rank") ;;
        pals) settings=("PALS_"{"APID=$job",NODEID=0,"LOCAL_SIZE=$2"} \
            "PALS_"{,LOCAL_}"RANKID=$rank") ;;
        cray) settings=("PALS_"{"APID=$job",NODEID=0,{,LOCAL_}"RANKID=$rank"}
            "SLURM_"{"JOB_ID=$job",STEP_ID=0,NODEID=0,{PROC,LOCAL}"ID=$rank"}
            "SLURM_STEP_"{NUM_TASKS,TASKS_PER_NODE}"=$2") ;;
        torchrun) settings=("TORCHELASTIC_RUN_ID=$job" \
            MASTER_PORT=29500 {,LOCAL_}{"RANK=$rank","WORLD_SIZE=$2"}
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

# $pretend_probe [VARIABLE...] is the probe for a pretend machine, where nothing is really bound. It
# prints its rank, its own mask from BINDMAP_CPUS, and the values of the variables.
cat >"$scratch/pretend-probe" <<SCRIPT
#!/bin/bash
IFS=: read -ra masks <<<"\$BINDMAP_CPUS"
OWN_CPUS=\${masks[\${IMITATED_RANK:-\${OMPI_COMM_WORLD_RANK:-\$PMI_RANK}}]} exec "$probe" OWN_CPUS "\$@"
SCRIPT
chmod +x "$scratch/pretend-probe"
pretend_probe=$scratch/pretend-probe

# pci ADDRESS CLASS VENDOR:DEVICE [OS-DEVICE...]: print a PCI device in hwloc's XML.
pci() {
    printf \
        '<object type="PCIDev" pci_busid="0000:%s" pci_type="%s [%s] [0000:0000] 00">%s</object>' \
        "$1" "$2" "$3" "${*:4}"
}

# osdev NAME TYPE [KEY VALUE]: print an OS device in hwloc's XML. The types are 1 for a GPU, 2 for a
# network interface, 3 for OpenFabrics and 5 for a co-processor.
osdev() {
    printf '<object type="OSDev" name="%s" osdev_type="%s">%s</object>' "$1" "$2" \
        "${3:+<info name=\"$3\" value=\"$4\"/>}"
}

# two_sockets FILE XML XML [CORES]: write a machine of two packages with four cores each, or CORES.
# The first XML is the devices of the first package, and the second XML those of the second.
two_sockets() {
    lstopo-no-graphics -i "pack:2 numa:1 core:${4:-4} pu:1" --of xml - |
        awk -v first="$2" -v second="$3" \
            '{ print } /<object type="Package"/ { print (seen++ ? second : first) }' >"$1"
}

# A machine with four GPUs, of which the first two in PCI order are on the second socket.
gpu_machine=$scratch/gpus.xml
two_sockets "$gpu_machine" "$(pci 83:00.0 0302 10de:20b0)$(pci 84:00.0 0302 10de:20b0)" \
    "$(pci 03:00.0 0302 10de:20b0)$(pci 04:00.0 0302 10de:20b0)"

# The machine descriptions that are kept in the source tree.
fixtures=$srcdir/test/place/machines

# The machines that test/tools/machines.py generates, as NAME.xml.
generated=$builddir/test/machines
[[ -f $generated/index ]] || {
    echo "Bail out! $generated is missing: run make check TESTS="
    exit 99
}

# real_machine NAME: print the path of the real description that the generated machine NAME is
# modelled on. Fails unless it is under BINDMAP_TEST_TOPOLOGIES or BINDMAP_TEST_MACHINES.
real_machine() {
    local real folder
    real=$(sed -n "s/^$1 //p" "$generated/index")
    for folder in "${BINDMAP_TEST_TOPOLOGIES:-}" "${BINDMAP_TEST_MACHINES:-}"; do
        [[ -n $folder ]] && find "$folder/" -name "$real.xml" -print -quit | grep . && return
    done
    return 1
}

# on_machine NAME FUNCTION: call FUNCTION with the path and the name of the generated machine NAME,
# and again with those of the real one, if it is at hand. Both must meet the same expectations.
on_machine() {
    local real
    "$2" "$generated/$1.xml" "$1"
    if real=$(real_machine "$1"); then "$2" "$real" "$(basename "$real" .xml)"; fi
}

# list_machines [DESCRIPTION...]: set the array machines to the arguments, all generated machines,
# and the real ones under BINDMAP_TEST_TOPOLOGIES, if that is set.
list_machines() {
    machines=("$@" "$generated"/*.xml)
    [[ -z ${BINDMAP_TEST_TOPOLOGIES:-} ]] ||
        mapfile -t -O ${#machines[@]} machines < <(
            find "$BINDMAP_TEST_TOPOLOGIES/" -name '*.xml' | sort)
}
