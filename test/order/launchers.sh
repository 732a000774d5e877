#!/bin/bash
# Real jobs on several hosts: the launcher obeys an order, and a job in it sends what was promised.
# shellcheck source=test/order/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
need_root || done_testing

grid=$builddir/test/order/job_grid
launcher=openmpi
[[ $MPI_NAME != mpich ]] || launcher=hydra

# in_order HOSTS RANKS ORDER-OPTIONS PROGRAM...
in_order() {
    # shellcheck disable=SC2046,SC2086
    run limited "$tools/hosts" "$1" "$MPIEXEC" -n "$2" \
        $("$bindmap" order $3 --emit $launcher -o order.txt 2>/dev/null) "${@:4}"
}

options='--grid 3x5 --hosts node0:6,node1:4,node2:5'
in_order 3 15 "$options" sh -c 'echo "${PMI_RANK:-$OMPI_COMM_WORLD_RANK} $(hostname)"'
# shellcheck disable=SC2086
is "$launcher obeys an irregular order" "$(sort -n <<<"$out")" \
    "$("$bindmap" order $options --json 2>/dev/null | jq -r '.ranks[] | "\(.rank) node\(.node)"' | something)"

run launch_on 0,1,2,0,1,2,0,1,2,0,1,2 "$bindmap" run --profile before.json -- "$grid" 3 800 0 2 6
read -r _ sum apart <<<"$out"
is "a job dealt in turn has 10 pairs apart" "$status $apart" "0 10"
in_order 3 12 "--from before.json" "$bindmap" run --profile after.json -- "$grid" 3 800 0 2 6
is "in its profile's order it has 4, and the same result" "$status ${out#* }" "0 $sum 4"
is "the bytes are those promised, and that order stays" \
    "$(for file in before after; do "$bindmap" order --from $file.json --json 2>/dev/null; done |
        jq -r '.between_nodes.before, .between_nodes.after' | xargs)" "48000 19200 19200 19200"
done_testing
