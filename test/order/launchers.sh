#!/bin/bash
# Test rank orders on real jobs. `bindmap run --place` and the launcher must follow the order, and
# the job must then send as many bytes between nodes as `bindmap order` predicted.
# shellcheck source=test/order/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# ---- Local ranks

export BINDMAP_TOPOLOGY='numa:2 core:4 pu:1'
ordered=("$bindmap" run --place --order order.json -- "$probe" OMP_PLACES)
"$bindmap" order --grid 2x4 -o order.json >/dev/null
is "each rank gets the CPUs of its local rank in the order" "$(by_rank launch 8 "${ordered[@]}")" \
    "{0}:{1}:{4}:{5}:{2}:{3}:{6}:{7}"
run launch 3 "${ordered[@]}"
is "an order for another job is refused, once" \
    "$((status != 0)) $(grep -c \
    '^bindmap: --order: order.json: it is for 8 ranks, but this job has 3' <<<"$err")" "1 1"
cp "$saved_order" order.json
run launch 8 "${ordered[@]}"
like "an order that the launcher did not follow is refused" "$status $err" \
    "^[1-9].*did not follow the order"

refuses "--order without --place" "--order needs --place" run --order order.json -- true
while IFS='|' read -r name filter message; do
    jq "$filter" "$saved_order" >bad.json
    refuses "$name" "--order: bad.json: .*$message" run --place --order bad.json -- true
done <<'CASES'
a later format|.format = 2|format 2, but this bindmap reads format 1
a rank twice|.ranks[1].rank = 0|rank 0 is there twice
a missing rank|del(.ranks[1])|rank 1 is missing
no local rank|del(.ranks[1].local_rank)|"local_rank" must be
a list|.ranks|not an order
CASES

# ---- Hosts

need_root || done_testing
grid=$builddir/test/order/job_grid
launcher=openmpi
[[ $MPI_NAME != mpich ]] || launcher=hydra

# in_order HOSTS RANKS ORDER-OPTIONS PROGRAM...: run a job on that many hosts, with the launcher
# options that `bindmap order ORDER-OPTIONS` emits.
in_order() {
    # shellcheck disable=SC2046,SC2086
    run limited "$tools/hosts" "$1" "$MPIEXEC" -n "$2" \
        $("$bindmap" order $3 --emit $launcher -o order.txt 2>/dev/null) "${@:4}"
}

in_order 2 8 "--from $profile" "${ordered[@]}"
is "an order of format 1, on two hosts" "$(by_rank echo "$out")" \
    "{0},{1}:{2},{3}:{0},{1}:{2},{3}:{4},{5}:{6},{7}:{4},{5}:{6},{7}"
unset BINDMAP_TOPOLOGY

options='--grid 3x5 --hosts node0:6,node1:4,node2:5'
in_order 3 15 "$options" sh -c 'echo "${PMI_RANK:-$OMPI_COMM_WORLD_RANK} $(hostname)"'
# shellcheck disable=SC2086
is "$launcher obeys an irregular order" "$(sort -n <<<"$out")" \
    "$("$bindmap" order $options --json 2>/dev/null | jq -r '.ranks[] | "\(.rank) node\(.node)"' |
    something)"

# The launcher's own host file, with uneven slots, gives the same job.
irregular=$(sort -n <<<"$out")
format='%s slots=%d\n'
[[ $launcher == openmpi ]] || format='%s:%d\n'
# shellcheck disable=SC2059
printf "$format" node0 6 node1 4 node2 5 >hostfile
in_order 3 15 '--grid 3x5 --hostfile hostfile' sh -c \
    'echo "${PMI_RANK:-$OMPI_COMM_WORLD_RANK} $(hostname)"'
is "$launcher fills the uneven slots of its host file" \
    "$(cut -d' ' -f2 <<<"$out" | sort | uniq -c | xargs) $(sort -n <<<"$out")" \
    "6 node0 4 node1 5 node2 $irregular"

run launch_on 0,1,2,0,1,2,0,1,2,0,1,2 "$bindmap" run --profile before.json -- "$grid" 3 800 0 2 6
read -r _ sum apart <<<"$out"
is "a round-robin job has 10 pairs of neighbours on different hosts" "$status $apart" "0 10"
in_order 3 12 "--from before.json" "$bindmap" run --profile after.json -- "$grid" 3 800 0 2 6
is "the order from its profile leaves 4 such pairs, with the same result" "$status ${out#* }" \
    "0 $sum 4"
is "the bytes between nodes are as predicted, and the new order is kept" \
    "$(for file in before after; do "$bindmap" order --from $file.json --json 2>/dev/null; done |
        jq -r '.between_nodes.before, .between_nodes.after' | xargs)" "48000 19200 19200 19200"

run launch_on 0,1,2,0,1,2,0,1,2,0,1,2,0 "$bindmap" run --reorder -- "$grid" 3 800 1 2 6
is "--reorder gives the same tiles, in a larger job" "$status ${out#* }" "0 $sum 4"
run launch_on 0,1,2,0,1,2,0,1,2,0,1,2 "$bindmap" run --reorder -- "$grid" 3 800 0 2 6
is "--reorder leaves alone a program that forbids reordering" "$status ${out#* }" "0 $sum 10"
run launch_on 0,1,2,0,1,2,0,1,2,0,1,2 "$bindmap" run -- "$grid" 3 800 1 2 6
is "without --reorder, the ranks keep their order" "$status ${out#* }" "0 $sum 10"
done_testing
