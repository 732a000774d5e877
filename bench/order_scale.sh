#!/bin/bash
# Measure the time and memory of `bindmap order` on large grids and graphs, with 128 ranks a node.
# The graphs have RANKS ranks (by default 25000 and 100000) with 26 peers each. NET is the fraction
# of the traffic between nodes that remains. Run it from a build folder.
#
#   order_scale.sh [RANKS...]
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# measure NAME OPTION...
measure() {
    env time -o "$scratch/time" -f '%e %M' ./bindmap order "${@:2}" --ranks-per-node 128 \
        -o "$scratch/order.json" >"$scratch/summary"
    awk -v name="$1" '/^between nodes/ { before = $3; after = $4 } FILENAME ~ /time$/ {
        printf "%-44s %7.2f %7d %7.3f\n", name, $1, $2 / 1024, after / before }' "$scratch"/{summary,time}
}

# mesh RANKS: print the traffic of a periodic cube of about RANKS ranks, with a 27-point stencil and
# the ranks renumbered at random.
mesh() {
    awk -v ranks="$1" 'BEGIN {
        srand(1); side = int(ranks ^ (1 / 3)); rest = int((ranks - 1) / side / side) + 1
        for (i = 0; i < side * side * rest; i++) { j = int(rand() * (i + 1)); rank[i] = rank[j]; rank[j] = i }
        for (x = 0; x < rest; x++) for (y = 0; y < side; y++) for (z = 0; z < side; z++)
            for (d = 0; d < 27; d++) if (d != 13)
                print rank[(x * side + y) * side + z], rank[((x + int(d / 9) - 1 + rest) % rest * side + \
                    (y + int(d / 3) % 3 - 1 + side) % side) * side + (z + d % 3 - 1 + side) % side], 1000 + d % 2 * 9000 }'
}

# scattered RANKS: print traffic in which each rank has 26 random peers on average. No order can
# gain much on it.
scattered() {
    awk -v ranks="$1" 'BEGIN {
        srand(1)
        for (i = 0; i < ranks * 13; i++) print int(i / 13), int(rand() * ranks), int(rand() * 10000) }'
}

printf '%-44s %7s %7s %7s\n' INPUT SECONDS MiB 'NET'
measure "grid 64x64x64" --grid 64x64x64 --periodic
measure "grid 100x100x100" --grid 100x100x100 --periodic
measure "grid 1009x991" --grid 1009x991
measure "grid 100x100x100, also over 16 L3s a node" --grid 100x100x100 \
    --topology 'pack:2 numa:4 l3:2 core:8 pu:1'
(($#)) || set -- 25000 100000
for ranks; do
    for graph in mesh scattered; do
        $graph "$ranks" >"$scratch/traffic"
        measure "$graph of $ranks" --traffic "$scratch/traffic"
    done
done
