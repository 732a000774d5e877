#!/bin/bash
# Measure the time and memory of `bindmap show --from` and `bindmap top` on made-up profiles, with
# 128 ranks a node. Each rank sends to 6 neighbours, in a grid or at random, and is in a row and a
# column of a few hundred ranks. Run it from a build folder.
#
#   show_scale.sh [NODES...]
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
./bindmap show --json --topology 'pack:2 numa:4 l3:2 core:8 pu:1' --cpus "$(seq -s: 0 127)" \
    >"$scratch/node.json"

# profile NODES grid|random
profile() {
    python3 - "$scratch/node.json" "$@" <<'END'
import json, random, sys
job = json.load(open(sys.argv[1]))
nodes, node_ranks = int(sys.argv[2]), job["ranks"]
size = 128 * nodes
random.seed(1)
def rank(number):
    steps = (1, -1, 32, -32, 1280, -1280) if sys.argv[3] == "grid" else random.sample(range(size), 6)
    useful, mine = 9.9 if number == size // 3 else random.uniform(6, 7), node_ranks[number % 128]
    return mine | {
        "rank": number, "node": number // 128, "seconds": 10, "mpi_seconds": 10 - useful,
        "cpu_seconds": 10, "useful_seconds": useful, "peak_bytes": 1 << 30,
        "seen": {"threads": 1, "cpus": mine["cpus"]},
        "sent": [{"to": (number + step) % size, "bytes": 1000, "messages": 1} for step in steps]}
def group(ranks, each):
    return {"ranks": list(ranks), "bytes": each * len(ranks) * (len(ranks) - 1), "messages": 1}
job["nodes"] = [job["nodes"][0] | {"id": i, "hostname": f"node{i}"} for i in range(nodes)]
job["ranks"] = [rank(number) for number in range(size)]
job["groups"] = [group(range(i, min(size, i + 320)), 100) for i in range(0, size, 320)]
job["groups"] += [group(range(i, size, 320), 500) for i in range(320)]
json.dump(job | {"calls": []}, sys.stdout)
END
}

# measure NAME ARGUMENT...
measure() {
    env time -o "$scratch/time" -f '%U %S %M' ./bindmap "${@:2}" >"$scratch/out"
    awk -v name="$1" '{ printf "%-40s %11.2f %7d\n", name, $1 + $2, $3 / 1024 }' "$scratch/time"
}

printf '%-40s %11s %7s\n' INPUT 'CPU SECONDS' MiB
(($#)) || set -- 250 1000
for nodes; do
    for peers in grid random; do
        profile "$nodes" $peers >"$scratch/job.json"
        measure "$nodes nodes, $peers: check" check --from "$scratch/job.json"
        measure "$nodes nodes, $peers: show --svg" show --from "$scratch/job.json" \
            --svg "${PICTURE:-$scratch/job.svg}"
    done
    measure "$nodes nodes: top" top "$scratch/job.json"
done
