#!/bin/bash
# Test `bindmap show` on profiles: its figures, its advice on the order, and its traffic matrix.
# shellcheck source=test/order/common.sh
. "$(dirname "$0")/common.sh"

# row LABEL: print the figures in that row of the traffic table in $out.
row() { grep "^$1 " <<<"$out" | cut -c33- | xargs; }

jq '.ranks[] |= (.seconds = 10 | .mpi_seconds = 2)
    | .ranks[5].mpi_seconds = 0.5 | .ranks[2].mpi_seconds = 7.5
    | .calls = [{name: "MPI_Isend", count: 60, bytes: 61440, seconds: 5},
                {name: "MPI_Waitall", count: 24, bytes: 0, seconds: 15}]' \
    "$profile" >timed.json
run "$bindmap" show --from timed.json
like "the share of MPI" "$status $out" \
    "^0 Core time: 75% of 80.0 core-seconds.*8 ranks on 2 nodes.*took 10.000 s, and the ranks spent 25.0% of it in MPI"
like "the slowest and the fastest rank" "$out" \
    "Slowest: rank 5 on node1, with 9.500 s .*Fastest: rank 2 on node0, with 2.500 s"
is "each call, the longest first" "$(grep ^MPI_ <<<"$out" | xargs)" \
    "MPI_Waitall 24 - 15.000 75.0% MPI_Isend 60 60.0 KiB 5.000 25.0%"

# Rank 0 sends 1 KiB to a rank in its L3, 2 KiB to one in its NUMA node, and so on.
"$bindmap" show --json --topology 'pack:2 numa:2 l3:2 core:2 pu:1' --cpus 0:1:2:4:8:0-15 |
    many_nodes 2 |
    jq '.ranks[].sent = []
        | .ranks[0] += {sent: [[1, 1], [2, 2], [3, 4], [4, 5], [5, 3], [7, 16], [0, 32]
        | {to: .[0], bytes: (.[1] * 1024), messages: .[1]}],
        sent_to_others: {peers: 1, bytes: 1024, messages: 1}}' >levels.json
run "$bindmap" show --from levels.json
is "the bytes at each distance" \
    "$(for where in 'within an L3' 'within a NUMA node' 'within a package' 'within a node' \
    'between nodes' \
        'from a rank to itself' 'to peers not listed'; do row "$where"; done | paste -sd'|')" \
    "1 1.0 KiB 1.6%|2 2.0 KiB 3.1%|4 4.0 KiB 6.2%|8 8.0 KiB 12.5%|16 16.0 KiB 25.0%|32 32.0 KiB 50.0%|1 1.0 KiB 1.6%"

cp "$profile" "my job's.json"
run "$bindmap" show --from "my job's.json"
like "the output ends with what a better order would save" "$(tail -n 2 <<<"$out")" \
    "keep 23.4 KiB off the network, 67% of"
mpiexec() { echo "$*"; }
like "the suggested command works" \
    "$(PATH=$builddir:$PATH eval "$(tail -n 1 <<<"$out")" 2>/dev/null) $(xargs <order.txt)" \
    "^-n 8 -f ./order.txt bindmap run --place -- PROGRAM node0:2 node1:2$"
run "$bindmap" show --from <(grid_traffic 16 0 | as_profile '. / 4 | floor')
like "the output says when no order would help" "$(tail -n 1 <<<"$out")" \
    "^Order: nothing would help"
run "$bindmap" show --from <(grid_traffic 4x4 0 | as_profile 0)
like "the output says when no bytes crossed the network" "$(tail -n 1 <<<"$out")" \
    "^Order: none of these bytes crossed the network"

fields='[.calls, (.ranks[] | .seconds, .mpi_seconds, .sent, .sent_to_others)]'
is "--json keeps the profile" "$("$bindmap" show --json --from "$profile" | jq -c "$fields")" \
    "$(jq -c "$fields" "$profile")"
run "$bindmap" check --from "$profile"
like "check reads a profile as a report" "$status $out" "^0 8 ranks on 2 nodes .*no findings.$"
refuses "bytes that are negative" '"bytes" must be a number' show \
    --from <(jq '.ranks[0].sent[0].bytes = -1' "$profile")
refuses "a call with an invalid name" "is not the name of an MPI call" show \
    --from <(jq '.calls[0].name = "a\"<b>"' "$profile")

# ---- Groups

# pairs_of_groups: read a profile, and print it with each group written out as messages between
# all pairs of its ranks.
pairs_of_groups() {
    jq -c 'reduce .groups[] as $group (.; ($group.ranks | length * (length - 1)) as $pairs
        | .ranks[$group.ranks[]] |= (.rank as $from | .sent += [$group.ranks[] | select(. != $from)
            | {to: ., bytes: ($group.bytes / $pairs), messages: ($group.messages / $pairs)}]))
        | del(.groups)'
}
traffic_table() { "$bindmap" show --from "$1" --svg "$1.svg" | sed -n '/^WHERE/,/^Order/p' | something; }
traffic_picture() { sed -n '/id="traffic"/,$p' "$1.svg" | something; }
bytes_between() { "$bindmap" order --from "$1" "${@:2}" | awk '/^between nodes/ { print $3, $4 }'; }

# A matrix of 6 by 4 ranks whose columns talk most, on nodes of 6 ranks.
"$bindmap" show --json --topology 'pack:2 numa:2 l3:2 core:2 pu:1' --cpus 0:1:2:4:8:0-15 |
    many_nodes 4 | edit 'profile | matrix(4; 1024; 4096)' >groups.json
pairs_of_groups <groups.json >pairs.json
is "a group counts in the picture as its pairs do" \
    "$(traffic_table groups.json >/dev/null && traffic_picture groups.json)" \
    "$(traffic_table pairs.json >/dev/null && traffic_picture pairs.json)"
if $HAVE_SCOTCH; then
    is "and in the table" "$(traffic_table groups.json)" "$(traffic_table pairs.json)"
    is "and in the order, which gives each column a node" "$(bytes_between groups.json)" \
        "$(bytes_between pairs.json | cut -d' ' -f1) $((24 * 3 * 1024))"
else
    skip "the order for a group's pairs" "this build has no Scotch"
fi

# Columns of 768 ranks are too large for the graph. Before, a node of 64 ranks has 32 of each. At
# best it has 64 of one, and then the rows, which are in the graph, are all cut.
grid_traffic 1536 0 | as_profile '. / 64 | floor' |
    edit '.ranks[].sent = [] | matrix(2; 10; 1)' >large.json
is "large groups are packed, and counted exactly" "$(bytes_between large.json)" \
    "$((1536 * (768 - 32))) $((1536 * (768 - 64 + 10)))"
is "the order is one that has those bytes" "$("$bindmap" order --from large.json --json 2>/dev/null |
    jq -c '.ranks | group_by(.node) | map(map(.rank % 2) | [length, (unique | length)]) | unique')" \
    "[[64,1]]"
is "large groups alone are traffic too" \
    "$(bytes_between <(jq '.groups |= map(select(.ranks | length > 2))' large.json) \
        --ranks-per-node 32)" "$((1536 * (768 - 16))) $((1536 * (768 - 32)))"

# ---- The picture

# drawn XPATH: evaluate the expression on matrix.svg.
drawn() { xmllint --xpath "$1" <(sed 's/ xmlns="[^"]*"//' matrix.svg) | something; }
cells='//g[@id="traffic"]/g/rect'
# area COLOUR: print how many cells of an 8-rank matrix have that colour. A cell is 72 units wide.
area() {
    drawn "$cells" | awk -F'"' -v colour="$1" \
        '$10 == colour { area += $6 * $8 / 72 / 72 } END { print area + 0 }'
}

jq '.nodes[1].hostname = "<a>&"' "$profile" | "$bindmap" show --from - --svg matrix.svg >/dev/null
is "a cell for each pair, by whether it crosses the network" "$(area '#1e3a8a') $(area '#9a3412')" \
    "8 12"
is "a frame and a name for each node" "$(drawn 'count(//rect[@class="node"])') $(drawn \
    'count(//g[@id="traffic"]/text[.="<a>&"])')" "2 1"

grid_traffic 16x16x16 1 | as_profile '. / 128 | floor' |
    "$bindmap" show --from - --svg matrix.svg >/dev/null
is "4,096 ranks have their nodes marked, in cells that can be seen" \
    "$(drawn 'count(//rect[@class="node"])') $(drawn "count(${cells}[@height < 4])") $(drawn \
    "count($cells) > 128")" "32 0 true"
done_testing
