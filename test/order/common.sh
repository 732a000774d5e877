# shellcheck shell=bash disable=SC2034
# Shared by the scripts that test orders, which source this in place of lib.sh.
# shellcheck source=test/cli/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/common.sh"
unset PBS_NODEFILE LSB_DJOB_HOSTFILE
cd "$scratch" || exit

# These two are never rewritten: every later version must open them. The profile is of a 2x4 grid,
# with 3 messages of 1,000 bytes each way between neighbours, dealt in turn to 2 hosts.
profile=$srcdir/test/order/profile1.json
saved_order=$srcdir/test/order/order1.json

# grid_traffic LENGTHS PERIODIC [SEED]: a byte between neighbours; with a seed, renumbered at random.
grid_traffic() {
    awk -v lengths="$1" -v periodic="$2" -v seed="${3:-0}" 'BEGIN {
        size = 1
        for (a = axes = split(lengths, length_of, "x"); a; a--) { stride[a] = size; size *= length_of[a] }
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

# bytes_apart TRAFFIC [SEATS]: the bytes between the nodes of the order on the input; with a number,
# between its groups of that many seats.
bytes_apart() {
    jq -r --argjson group_size "${2:-1e9}" '.ranks[] | "\(.rank) \(.node)/\(.local_rank / $group_size | floor)"' |
        awk 'NR == FNR { place[$1] = $2; next } !($1 in place && $2 in place) { print "missing rank"; exit }
            place[$1] != place[$2] { apart += $3 } END { print apart + 0 }' - "$1"
}

# The ranks on each node of the order on the input, if they have each seat once.
node_sizes() {
    jq -r '.ranks | if map(.rank) != [range(length)] then "wrong ranks" else group_by(.node)
        | map(if (map(.local_rank) | sort) == [range(length)] then length else "wrong local ranks" end)
        | join(" ") end' | something
}

# as_profile NODE-OF-RANK: a profile of the traffic on the input, given a jq expression for the nodes.
as_profile() {
    awk '{ sent[$1] = sent[$1] (sent[$1] ? "," : "") "{\"to\":" $2 ",\"bytes\":" $3 ",\"messages\":1}"
           last = $1 > last ? $1 : last; last = $2 > last ? $2 : last }
        END { for (i = 0; i <= last; i++) print "{\"rank\":" i ",\"sent\":[" sent[i] "]}" }' |
        jq -sc "map(.node = (.rank | $1) | .cpus = \"0\") | {format: 1, ranks: ., findings: [], calls: [],
            nodes: (map(.node) | unique | map({id: ., hostname: \"node\(.)\"}))}"
}
