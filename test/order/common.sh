# shellcheck shell=bash disable=SC2034
# Helpers for the scripts that test rank orders. They source this file in place of lib.sh.
# shellcheck source=test/cli/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/common.sh"
unset PBS_NODEFILE LSB_DJOB_HOSTFILE CSM_ALLOCATION_ID
cd "$scratch" || exit

# Never rewrite these two files: every later version must open them. The profile is of a 2x4 grid
# whose ranks are round-robin on 2 hosts, with 3 messages of 1,000 bytes each way between
# neighbours.
profile=$srcdir/test/order/profile1.json
saved_order=$srcdir/test/order/order1.json

# grid_traffic LENGTHS PERIODIC [SEED]: print a traffic file with one byte between each pair of
# neighbours in a grid such as 4x4. PERIODIC is 0 or 1. A seed renumbers the ranks at random.
grid_traffic() {
    awk -v lengths="$1" -v periodic="$2" -v seed="${3:-0}" 'BEGIN {
        size = 1
        for (a = axes = split(lengths, length_of, "x"); a; a--) {
            stride[a] = size; size *= length_of[a]
        }
        for (i = 0; i < size; i++) {
            j = seed ? (seed = seed * 16807 % 2147483647) % (i + 1) : i
            rank[i] = rank[j]; rank[j] = i
        }
        for (i = 0; i < size; i++) for (a = 1; a <= axes; a++) {
            x = int(i / stride[a]) % length_of[a]
            if (x + 1 < length_of[a]) print rank[i], rank[i + stride[a]], 1
            else if (periodic) print rank[i], rank[i - x * stride[a]], 1
        } }'
}

# bytes_apart TRAFFIC [GROUP-SIZE]: read an order in JSON, and print how many bytes of the file
# TRAFFIC pass between its nodes. With a size, count the bytes between groups of that many local
# ranks.
bytes_apart() {
    jq -r --argjson group_size "${2:-1e9}" \
        '.ranks[] | "\(.rank) \(.node)/\(.local_rank / $group_size | floor)"' |
        awk 'NR == FNR { place[$1] = $2; next }
            !($1 in place && $2 in place) { print "missing rank"; exit }
            place[$1] != place[$2] { apart += $3 } END { print apart + 0 }' - "$1"
}

# Read an order in JSON, and print the number of ranks on each node. Print a complaint instead if a
# rank, or a local rank of some node, is missing or repeated.
node_sizes() {
    jq -r '.ranks | if map(.rank) != [range(length)] then "wrong ranks" else group_by(.node)
        | map(if (map(.local_rank) | sort) == [range(length)] then length
              else "wrong local ranks" end)
        | join(" ") end' | something
}

# as_profile NODE-OF-RANK: read a traffic file, and print it as a profile. The argument is a jq
# expression that turns a rank into its node.
as_profile() {
    awk '{ sent[$1] = sent[$1] (sent[$1] ? "," : "")
           sent[$1] = sent[$1] "{\"to\":" $2 ",\"bytes\":" $3 ",\"messages\":1}"
           last = $1 > last ? $1 : last; last = $2 > last ? $2 : last }
        END { for (i = 0; i <= last; i++) print "{\"rank\":" i ",\"sent\":[" sent[i] "]}" }' |
        jq -sc "map(.node = (.rank | $1) | .cpus = \"0\")
            | {format: 1, ranks: ., findings: [], calls: [],
            nodes: (map(.node) | unique | map({id: ., hostname: \"node\(.)\"}))}"
}
