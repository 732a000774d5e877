#!/bin/bash
# Test the findings about threads, memory, GPUs and rank counts. Also test that following a
# finding's fix removes it, and that the layouts which computing centres recommend have no findings.
# shellcheck source=test/cli/common.sh disable=SC2016
. "$(dirname "$0")/../cli/common.sh"
dies=$generated/eight-gpu-dies.xml saved=$scratch/report.json
# 64 cores in four NUMA nodes and eight L3s, with CPU N + 64 on the core of CPU N.
four_numa='pack:1 numa:4 l3:2 core:8 pu:2(indexes=2*64:1*2)'

# finds NAME FINDINGS COMMAND [ARGUMENT...]: the report from that bindmap command has exactly those
# findings. The report is left in $saved, where fix_of reads the fix for a finding.
finds() {
    "$bindmap" "$3" --json "${@:4}" >"$saved"
    is "$1" "$(finding_ids <"$saved")" "$2"
}
fix_of() { jq -r --arg id "$1" '.findings[] | select(.id == $id) | .fix' "$saved"; }

# cures ID MACHINE RANKS: start the ranks as the fix for finding ID in $saved says. The job must
# then have no findings.
cures() {
    local fix names options
    fix=$(fix_of "$1")
    mapfile -t names < <(grep '^Unset' <<<"$fix" | grep -oE '[A-Z]+_[A-Z_]+' | sed 's/^/-u/')
    read -ra options < <(sed -n 's/.*: bindmap run \(--place.*\) -- PROGRAM$/\1/p' <<<"$fix")
    is "the fix of $1 works: $fix" \
        "$(BINDMAP_TOPOLOGY=$2 launch "$3" env "${names[@]}" "$bindmap" run "${options[@]}" \
        "$bindmap" check --json | finding_ids)" ""
}

# ---- stacked-threads

pairs=(--topology 'pack:2 numa:1 core:2 pu:1' --cpus 0-1:0-1:2-3:2-3)
OMP_PROC_BIND=true finds "pinned threads in a shared mask" \
    stacked-threads:0,1,2,3 check "${pairs[@]}"
OMP_PROC_BIND=true cures stacked-threads "${pairs[1]}" 4
OMP_PLACES=cores finds "OMP_PLACES=cores pins threads in a shared mask" \
    stacked-threads:0,1,2,3 check "${pairs[@]}"
OMP_PLACES=sockets finds "places as large as the mask do not stack threads" "" check "${pairs[@]}"
OMP_PLACES=cores OMP_PROC_BIND=FALSE finds "OMP_PROC_BIND=false does not stack threads" "" \
    check "${pairs[@]}"
halves=(--topology "$plain" --cpus 0-3:4-7)
OMP_PROC_BIND=spread OMP_PLACES=cores finds "pinned threads in separate masks" "" \
    check "${halves[@]}"
OMP_PLACES='{0},{1},{2},{3}' finds "one list of places for all ranks" \
    stacked-threads:0,1 check "${halves[@]}"
is "stacked threads are found again in the saved report" \
    "$("$bindmap" check --json --from "$saved" | finding_ids)" stacked-threads:0,1
OMP_PLACES='{0},{1},{2},{3}' cures stacked-threads "$plain" 2
OMP_PLACES='{0:2}:4:2' finds "a list with places for each rank" "" check "${halves[@]}"
OMP_PLACES='0:8' finds "a list of all CPUs on unbound ranks, the error first" \
    "stacked-threads:0,1 unbound:0,1" check --topology "$plain" --cpus 0-7:0-7
OMP_PLACES='{0:99999999999},{!' finds "a list that is not understood" "" check "${halves[@]}"
OMP_PROC_BIND=primary finds "all threads on the first one's place" \
    stacked-threads:0,1 check "${halves[@]}"
OMP_PROC_BIND=$(fix_of stacked-threads | sed 's/.*=//') finds "the suggested OMP_PROC_BIND works" \
    "" check "${halves[@]}"

for setting in OMP_PROC_BIND=primary OMP_PLACES={'{0}','{0},{0},{9}','cores(1)'}; do
    run env "$setting" "$bindmap" check --topology "$plain" --cpus 0-3
    like "$setting is an error" "$status $out" "^1 error: stacked-threads"
    read -ra fix < <(sed -n 's/.*: export //p' <<<"$out")
    ok "its fix works" env "$setting" "${fix[@]}" "$bindmap" check --topology "$plain" --cpus 0-3
done
OMP_PLACES='{0}' finds "one place for one thread" "" \
    check --topology "$plain" --cpus 0-3 --threads 1
OMP_PLACES='{0}:4' finds "a place that is repeated" "" check --topology "$plain" --cpus 0-3

# ---- remote-memory

# with_policy POLICY MACHINE MASKS: print a report in which every rank has that memory policy.
with_policy() {
    "$bindmap" show --json --topology "$2" --cpus "$3" | jq --arg it "$1" '.ranks[].memory = $it'
}
finds "memory bound to another socket" remote-memory:0 check \
    --from <(with_policy bind:1 "$plain" 0-3:4-7)
like "the fix for remote memory is --memory local" "$(fix_of remote-memory)" \
    "run --place --memory local"
finds "memory interleaved over both sockets" "" check \
    --from <(with_policy interleave:0-1 "$plain" 0-3:4-7)
finds "the fast memory of one socket" remote-memory:1 check \
    --from <(with_policy prefer:2 "$fixtures/six-two-tile-gpus.xml" 0-51:52-103)
finds "memory beside no CPU" "" check --from <(with_policy bind:9 "$plain" 0-3:4-7)
if hwloc-bind --membind --strict -p numa:0 -- true 2>/dev/null; then
    is "a real policy is read" "$(hwloc-bind --membind --strict -p numa:0 -- "$bindmap" check \
        --json "${halves[@]}" | finding_ids)" remote-memory:1
    like "--memory replaces a real policy" \
        "$(hwloc-bind --membind --strict -p numa:0 -- "$bindmap" run --place --memory local \
        head -n 1 /proc/self/numa_maps)" " local "
else
    skip "real policies" "the kernel does not take them"
fi

# ---- GPUs and counts

gpus_and_rank_counts() {
    ROCR_VISIBLE_DEVICES=0 finds "$2: four ranks that see only GPU 0" \
        "far-gpu:0,1,2 idle-gpus:0,1,2,3" \
        check --topology "$1" --cpus 0-15:16-31:32-47:48-63
    ROCR_VISIBLE_DEVICES=0 cures idle-gpus "$1" 4
    finds "$2: three ranks" uneven-ranks:0,1,2 plan -n 3 --topology "$1"
    like "$2: the fix names the nearest even rank counts" "$(fix_of uneven-ranks)" \
        "^Start 2 or 4 ranks"
    "$bindmap" plan -n 9 --threads 7 --json --topology "$1" >"$saved"
    like "$2: nine ranks" "$(fix_of uneven-ranks)" "^Start 8 or 16 ranks.* 8$"
    finds "$2: the suggested eight ranks have no finding" "" plan -n 8 --threads 7 --topology "$1"
}
on_machine eight-gpu-dies gpus_and_rank_counts
SLURM_GPUS_ON_NODE=1 ROCR_VISIBLE_DEVICES=0 finds "a job that was given one GPU" "" check \
    --topology "$dies" --cpus 48-55:56-63
finds "--ranks-per-gpu leaves GPUs idle on purpose" "" plan -n 4 --ranks-per-gpu 2 \
    --topology "$gpu_machine"
two_sockets "$scratch/lone.xml" "$(pci 03:00.0 0302 10de:20b0)" ""
finds "a rank that would not fit beside its GPU" "" plan -n 2 --threads 3 \
    --topology "$scratch/lone.xml"
finds "three ranks on two sockets of tiles" uneven-ranks:0,1,2 plan -n 3 \
    --topology "$fixtures/six-two-tile-gpus.xml"
finds "three ranks on four NUMA nodes" uneven-ranks:0,1,2 plan -n 3 --topology "$four_numa"

# ---- NUMA nodes and idle cores

sixteens='pack:2 numa:4 core:16 pu:1'
finds "twelve ranks of ten cores" spans-numa:1,3,4,6,9,11 check --topology "$sixteens" \
    --cpus "$(for r in {0..11}; do echo "$((10 * r))-$((10 * r + 9))"; done | paste -sd:)"
like "the fix for spans-numa names counts that fit" "$(fix_of spans-numa)" \
    "8 ranks of 16 cores or 16 ranks of 8 .* --threads 8 "
finds "the suggested --threads 8 has no finding" "" plan -n 12 --threads 8 --topology "$sixteens"
finds "ranks of several widths" "spans-numa:2 imbalance:1" check \
    --topology 'pack:2 [numa] core:4 pu:2' --cpus 0-3:4-5:6-9:10-15
cures spans-numa 'pack:2 [numa] core:4 pu:2' 4
finds "one core in each L3" "" check --topology "$four_numa" --cpus 0:8:16:24:32:40:48:56
finds "cores outside plan --within are not idle" "" plan -n 2 --within 0-1 --topology "$plain"
is "cores outside run --place --within are not idle" "$(BINDMAP_TOPOLOGY=$plain launch 2 \
    "$bindmap" run --place --within 0-1 "$bindmap" check --json | finding_ids)" ""

# ---- The other findings' fixes

while read -r id machine masks threads; do
    machine=${!machine}
    OMP_NUM_THREADS=$threads "$bindmap" check --json --topology "$machine" --cpus "$masks" >"$saved"
    OMP_NUM_THREADS=$threads cures "$id" "$machine" "$(jq '.ranks | length' "$saved")"
done <<'FAULTS'
overlap plain 0-4:4-7
too-many-threads plain 0:4-7 4
unbound plain 0-7:0-7
shared-core smt 0:1
imbalance plain 0-1:2-3
idle-cores plain 0:1:4:5 1
mixed-cpu-kinds laptop 0-3:4-7
far-gpu gpu_machine 0:1:2:3 1
FAULTS

# ---- Layouts from centres' guides, set by scripts

# by_script MACHINE MASKS SETTING: print the findings of a job in which each rank exports SETTING.
# In SETTING, the variable r is the rank.
by_script() {
    BINDMAP_TOPOLOGY=$1 BINDMAP_CPUS=$2 launch "$(tr : '\n' <<<"$2" | wc -l)" bash -c \
        'r=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; export '"$3"'; exec "$0" check --json' "$bindmap" |
        finding_ids
}
is "seven cores beside each die" \
    "$(OMP_NUM_THREADS=7 OMP_PLACES=threads OMP_PROC_BIND=spread by_script "$dies" \
    49-55:57-63:17-23:25-31:1-7:9-15:33-39:41-47 'ROCR_VISIBLE_DEVICES=$r')" ""
is "eight cores for each tile of a card" \
    "$(ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE by_script "$fixtures/six-two-tile-gpus.xml" \
    1-8:9-16:17-24:25-32:33-40:41-48:53-60:61-68:69-76:77-84:85-92:93-100 \
    'ZE_AFFINITY_MASK=$((r / 2)).$((r % 2))')" ""

# ---- Fixes use the syntax of the job's launcher

"$bindmap" plan -n 3 --json --topology "$dies" |
    jq '.ranks[].memory = "bind:3"' >"$scratch/faults.json"
while IFS='|' read -r launcher start count; do
    "$bindmap" check --json \
        --from <(jq --arg it "$launcher" '.launcher = $it' "$scratch/faults.json") >"$saved"
    like "fixes for $launcher" "$(fix_of remote-memory) $(fix_of uneven-ranks)" \
        ": $start bindmap run .*: ${count}2$"
done <<'WORDS'
hydra|mpiexec|mpiexec -ppn.
intelmpi|mpiexec|mpiexec -ppn.
openmpi|mpiexec|mpiexec -N.
slurm|srun|srun --ntasks-per-node=
flux|flux run|flux run --tasks-per-node=
pals|mpiexec|mpiexec --ppn.
torchrun|torchrun --no_python|torchrun --nproc_per_node=
WORDS
done_testing
