# shellcheck shell=bash disable=SC2034
# Helpers and machine descriptions for the scripts that test `bindmap show` and `bindmap check`.
# They source this file in place of lib.sh, and also get all of test/place/common.sh.
# shellcheck source=test/place/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../place/common.sh"
unset NO_COLOR

plain='pack:2 numa:1 l3:1 core:4 pu:1'
smt='pack:2 numa:1 l3:1 core:4 pu:2'
saved=$srcdir/test/report/format1.json

# A laptop with two fast cores of two threads each on CPUs 0-3, and four slow cores on CPUs 4-7.
laptop=$scratch/laptop.xml
lstopo-no-graphics -i 'pack:1 [numa] l3:1 core:6 pu:2(indexes=0,1,2,3,4,8,5,9,6,10,7,11)' \
    --restrict 0xff "$laptop"
hwloc-annotate "$laptop" "$laptop" root cpukind 0x0f 1 0 CoreType IntelCore
hwloc-annotate "$laptop" "$laptop" root cpukind 0xf0 0 0 CoreType IntelAtom

# calc MACHINE OPTION...: run hwloc-calc on the whole machine, disallowed CPUs included. If the
# options name no location, it answers for each line of standard input.
calc() { hwloc-calc --disallowed -i "$1" "${@:2}" 2>/dev/null | sed '/^Waiting/d'; }

# Read a JSON report, and print its findings with their ranks, as in "overlap:0,1 unbound:2".
finding_ids() { jq -r '[.findings[] | "\(.id):\(.ranks | join(","))"] | join(" ")' | something; }

# Read a JSON report, and print its launcher, whether it is pretend, and its masks, joined by
# colons.
masks() { jq -r '[.launcher, .pretend, .ranks[].cpus] | map(tostring) | join(":")' | something; }

# refuses NAME REGEX ARGUMENT...: the command exits 2, with one line that matches and no output.
refuses() {
    run "$bindmap" "${@:3}"
    like "$1" "$status $(wc -l <<<"$err") $out$err" "^2 1 bindmap: .*$2"
}

# many_nodes N: read a JSON report of one node, and print a report with N copies of that node.
many_nodes() {
    jq -c --argjson n "$1" '(.ranks | length) as $each | .findings = []
        | .nodes = [.nodes[0] + (range($n) | {id: ., hostname: "node\(.)"})]
        | .ranks = [range($n) as $node | .ranks[] | .node = $node | .rank += $node * $each]'
}

# edit FILTER [FILE]: run jq, with the filters of profile.jq.
edit() { jq -c -L "$srcdir/test/cli" "include \"profile\"; $1" "${@:2}"; }

# sound_profile MACHINE MASKS: print the profile of a sound job on one node, started by Hydra.
sound_profile() {
    "$bindmap" show --json --topology "$1" --cpus "$2" | edit 'profile | .launcher = "hydra"'
}
