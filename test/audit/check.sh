#!/bin/bash
# Test `bindmap check` on pretend machines: each faulty placement must get its finding, and a good
# placement must get none. In the titles, a pool is a group of ranks that have the same mask.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

# finds NAME FINDINGS MACHINE MASKS [OPTION...]: ranks with those masks get exactly those findings.
finds() { is "$1" "$("$bindmap" check --json --topology "$3" --cpus "${@:4}" | finding_ids)" "$2"; }

# edited FILTER MACHINE MASKS: print the findings after the jq filter has changed the report.
edited() {
    "$bindmap" show --json --topology "$2" --cpus "$3" | jq "$1" |
        "$bindmap" check --json --from - | finding_ids
}

finds "two ranks on one CPU" overlap:0,1 "$plain" 0:0:2:3:4:5:6:7
finds "masks that cross" overlap:0,1 "$plain" 0-2:2-3:4-5:6-7
finds "a mask inside another" overlap:0,1 "$plain" 0-3:2-3:4-5:6-7
finds "a pool with too few CPUs" overlap:0,1,2 'core:4 pu:1' 0-1:0-1:0-1:2-3
finds "two ranks on one core, while another core is idle" overlap:0,1 'core:3 pu:2' 0-1:0-1:2-3
finds "more unbound ranks than CPUs" "overlap:0,1,2 unbound:0,1,2" 'core:2 pu:1' 0-1:0-1:0-1
finds "four ranks on a socket's mask are a pool" "" 'pack:2 numa:1 core:16 pu:1' \
    0-15:0-15:0-15:0-15:16-31:16-31:16-31:16-31
finds "two ranks on every core's two threads" "" 'core:2 pu:2' 0-1:0-1:2-3:2-3

finds "unbound ranks" unbound:0,1 "$plain" 0-7:0-7
finds "one unbound rank among bound ones" unbound:2 "$plain" 0-3:4-7:0-7
finds "one rank with the whole node" "" "$plain" 0-7
finds "a serial run" "" "$plain" 0

finds "sibling threads beside idle cores" shared-core:0,1 'core:4 pu:2' 0:1:2:4
finds "sibling threads on a full machine" "" 'core:2 pu:2' 0:1:2:3
finds "one thread of each core" "" "$smt" 0:2:4:6:8:10:12:14

finds "a rank across two NUMA nodes" spans-numa:1 "$plain" 0-2:3-4:5-6
finds "ranks dealt over both NUMA nodes" spans-numa:0,1 "$plain" 0-1,4-5:2-3,6-7
finds "socket pools over several NUMA nodes" spans-numa:0,1,2,3 'pack:2 numa:2 core:2 pu:1' \
    0-3:0-3:4-7:4-7
finds "a rank for each socket of two NUMA nodes" "" 'pack:2 numa:2 core:2 pu:1' 0-3:4-7
finds "three ranks that cannot divide two NUMA nodes" "" 'pack:2 numa:1 core:6 pu:1' 0-3:4-7:8-11

finds "all ranks on one socket" "imbalance:0,1,2,3 idle-cores:0,1,2,3" "$plain" 0:1:2:3
finds "pools of three and one" imbalance:0,1,2 "$plain" 0-3:0-3:0-3:4-7
finds "an odd number of ranks" "" "$plain" 0-1:2-3:4-7
finds "a narrow rank beside a wide one" imbalance:1 'core:8 pu:1' 0-6:7
finds "half the cores idle" idle-cores:0,1,2,3 "$plain" 0:1:4:5
finds "cores outside --within are not idle" "" "$plain" 0:1:4:5 --within 0-1,4-5
refuses "a bad --within" "--within: " check --topology "$plain" --cpus 0 --within x
finds "a few cores left over" "" "$plain" 0:1:2:4:5:6

if $HWLOC_HAS_KINDS; then
    finds "ranks on both kinds of core" mixed-cpu-kinds:2,3 "$laptop" 0-1:2-3:4-5:6-7
    finds "one rank on both kinds" mixed-cpu-kinds:0 "$laptop" 0-5
    finds "ranks on the fast cores" "" "$laptop" 0-1:2-3
    finds "sibling threads of all the fast cores" "" "$laptop" 0:1:2:3
else
    skip "performance and efficiency cores" "hwloc has no CPU kinds before 2.4"
fi

finds "more threads than CPUs" too-many-threads:0,1 "$plain" 0-3:4-7 --threads 5
OMP_NUM_THREADS=5,2 finds "more threads than CPUs, from OMP_NUM_THREADS" \
    too-many-threads:0,1 "$plain" 0-3:4-7
OMP_NUM_THREADS=5 finds "--threads overrides OMP_NUM_THREADS" "" "$plain" 0-3:4-7 --threads 4
finds "a pool's threads add up" too-many-threads:0,1,2,3 "$plain" 0-3:0-3:4-7:4-7 --threads 3
finds "a thread for each hardware thread" "" "$smt" 0-7:8-15 --threads 8

finds "a rank beside each GPU" "" "$gpu_machine" 0:1:4:5
finds "all ranks on one socket, GPUs on both" "imbalance:0,1,2,3 far-gpu:2,3" "$gpu_machine" 0:1:2:3
CUDA_VISIBLE_DEVICES=0 finds "one GPU for all, with nearer ones unused" "far-gpu:1 idle-gpus:0,1" \
    "$gpu_machine" 4-7:0-3
# shellcheck disable=SC2016
is "GPUs handed out by local rank" "$(edited '.machines[0].devices as $gpus
    | .ranks[] |= (.gpus = [{pci: $gpus[.rank].pci}])' "$gpu_machine" 0-1:2-3:4-5:6-7)" \
        far-gpu:0,1,2,3
two_sockets "$scratch/one-gpu.xml" "$(pci 03:00.0 0302 10de:20b0)" ""
finds "a full machine with GPUs on one socket" "" "$scratch/one-gpu.xml" 0-1:2-3:4-5:6-7

is "a mask outside the launcher's mask" \
    "$(edited '.ranks[1].launcher_cpus = "0-3"' "$plain" 0-3:4-7)" launcher-mismatch:1
is "a mask inside the launcher's mask" \
    "$(edited '.ranks[].launcher_cpus = "0-7"' "$plain" 0-3:4-7)" ""
is "part of a node, by cgroup" "$(edited '.machines[0].allowed = "0-2"' "$plain" 0:1:2)" ""
is "a pool on part of a node" "$(edited '.machines[0].allowed = "0-2"' "$plain" 0-2:0-2)" ""
is "unbound on part of both sockets" "$(edited '.machines[0].allowed = "2-5"' "$plain" 2-5:2-5)" \
    unbound:0,1
is "part of a node, by the scheduler's count" \
    "$(edited '.nodes[0].granted_cpus = 3' "$plain" 0:1:2)" ""

run_check() { run "$bindmap" check --topology "$plain" --cpus "$@"; }
run_check 0-3:4-7 --strict
is "a good placement passes, even with --strict" "$status $out" \
    "0 2 ranks on 1 node (pretend): no findings."
run_check 0-7:0-7
like "a warning passes" "$status $out" "^0 warning: unbound: ranks 0-1 "
run_check 0-7:0-7 --strict
is "a warning fails with --strict" "$status" 1
run_check 0-2:2-3:4-5:6-7
is "an error fails" "$status $out" "1 error: overlap: ranks 0-1 on pretend
  The mask of rank 0 (CPUs 0-2) overlaps that of rank 1 (CPUs 2-3).
  Fix: Give each rank CPUs of its own: bindmap run --place -- PROGRAM

4 ranks on 1 node (pretend): 1 error (overlap)."

run_check 0-2:2-3:4-5:6-7 --json
echo "$out" >"$scratch/overlap.json"
many_nodes 1000 <<<"$out" >"$scratch/many.json"
run "$bindmap" check --from "$scratch/many.json"
like "a finding on 1,000 nodes is printed once" "$(grep -c ^error <<<"$out") $out" \
    "^1 error: overlap: 2000 ranks \(0-1,4-5,.* on node0 and 999 other nodes"
is "the JSON has all the ranks of that finding" "$("$bindmap" check --json \
    --from "$scratch/many.json" | jq -c '[.findings[].ranks | length, .[-1]]')" "[2000,3997]"

while read -r kind advice; do
    run "$bindmap" check --from <(jq --arg kind "$kind" '.launcher = $kind' "$scratch/overlap.json")
    like "the fix for $kind" "$out" "$advice"
done <<'ADVICE'
hydra mpiexec -bind-to core:2 -map-by numa
intelmpi mpiexec ..bindmap plan -n 4 --emit intelmpi
openmpi mpiexec --bind-to core --map-by numa:PE=2
slurm srun --cpu-bind=cores .*--cpus-per-task=2
ADVICE

# objects MACHINE LEVEL [CPUS]: print a line for each object at LEVEL, with its CPUs that are in
# CPUS.
objects() {
    local all=${3:-all}
    calc "$1" -I "$2" "$all" | tr , '\n' | sed -n "s/^[0-9]*$/$2:& x$all/p" |
        calc "$1" --po -I pu | grep . | uniq
}

# usual_placements MACHINE: print common bindings that should have no finding, as lines "NAME
# MASKS". They use only allowed CPUs and, on a hybrid Intel CPU, only the performance cores. A
# machine with "hetero" in its name has kinds of core that are not told apart here, so it gets only
# single ranks.
usual_placements() {
    local cpus cores domains
    cpus=$(hwloc-calc -i "$1" --cpukind CoreType=IntelCore all 2>/dev/null) || cpus=0x0
    [[ $1 == *hetero* ]] && cpus=0x0
    if [[ $cpus == 0x0 ]]; then cpus=$(hwloc-calc -i "$1" all); fi
    cores=$(objects "$1" core "$cpus")
    # On this machine the first core is far from every GPU, which rightly is a finding.
    [[ $1 == *gpus-on-four-of-eight-numa* ]] || echo "alone $(head -1 <<<"$cores")"
    echo "unbound-alone $(paste -sd, <<<"$cores")"
    [[ $1 != *hetero* ]] || return 0
    echo "cores $(paste -sd: <<<"$cores")"
    echo "first-threads $(cut -d, -f1 <<<"$cores" | paste -sd:)"
    echo "threads $(paste -sd, <<<"$cores" | tr , :)"
    domains=$(objects "$1" numa "$cpus")
    (($(wc -l <<<"$domains") > 1)) || return 0
    # Some machines have cores outside every NUMA node.
    (($(tr , '\n' <<<"$domains" | wc -l) == $(tr , '\n' <<<"$cores" | wc -l))) || return 0
    echo "numa $(paste -sd: <<<"$domains")"
    echo "packages $(objects "$1" package "$cpus" | paste -sd:)"
    [[ $domains != *,*,*,* ]] || echo "numa-pools $(sed p <<<"$domains" | paste -sd:)"
}

list_machines "$smt" "$laptop" "$gpu_machine" 'pack:2 numa:4 l3:2 core:8 pu:2'
for machine in "${machines[@]}"; do
    if ! $HWLOC_HAS_KINDS && grep -qs '<cpukind' "$machine"; then
        skip "${machine##*/}: the usual placements" "hwloc has no CPU kinds before 2.4"
        continue
    fi
    output=$(usual_placements "$machine" | while read -r name masks; do
        echo "$name: $("$bindmap" check --topology "$machine" --cpus "$masks" 2>&1)"
    done)
    is "${machine##*/}: no finding on the usual placements" \
        "$(grep -v 'no findings' <<<"${output:-none}")" ""
done
done_testing
