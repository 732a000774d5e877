#!/bin/bash
# Measure the time and memory of `bindmap show --from` and `bindmap top` on the made-up parts of a
# running job, with 128 ranks a node. Each rank sends to 6 neighbours, in a grid or at random, and is
# in a row and a column of a few hundred ranks. In the case "hang", half of the ranks wait in a
# barrier for the other half, which wait in a ring. Run it from a build folder.
#
#   show_scale.sh [NODES...]
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
./bindmap show --json --topology 'pack:2 numa:4 l3:2 core:8 pu:1' --cpus "$(seq -s: 0 127)" \
    >"$scratch/node.json"

# profile NODES grid|random|hang: write job.json and its parts.
profile() {
    rm -rf "$scratch/job.json.parts"
    mkdir "$scratch/job.json.parts"
    python3 - "$scratch" "$@" <<'END'
import json, random, sys, time
folder, nodes, case = sys.argv[1], int(sys.argv[2]), sys.argv[3]
job = json.load(open(f"{folder}/node.json"))
node_ranks, size, now, WORLD, ROW = job["ranks"], 128 * nodes, time.time(), 1, 320
random.seed(1)
def save(name, value):
    open(f"{folder}/{name}", "w").write(json.dumps(value))
def hang(number):
    half = size // 2
    call, awaited = (("MPI_Barrier", {"group": WORLD, "comm": WORLD, "number": 2, "call": 1})
                     if number < half else ("MPI_Recv", {"rank": half + (number + 1) % half}))
    return {"now": {"state": "running", "call": call, "quiet_seconds": 20, "cpu_use": 1, "bytes": 1 << 30},
            "waiting": {"call": call, "seconds": 20}, "entered": [[WORLD, 1 + (number < half)]],
            "blocked": {"receives": number >= half, "receiving": 8, "file": "/app", "base": 0,
                        "address": 4096 + (number < half), "awaits": [awaited]}}
def rank(number):
    steps = random.sample(range(size), 6) if case == "random" else (1, -1, 32, -32, 1280, -1280)
    useful = 99 if number == size // 3 else random.uniform(60, 70)
    return {
        "rank": number, "sampled": now, "seconds": 100, "mpi_seconds": 100 - useful,
        "cpu_seconds": 100, "useful_seconds": useful, "queued_seconds": 0.1, "peak_bytes": 1 << 30,
        "seen": {"threads": 1, "cpus": node_ranks[number % 128]["cpus"]},
        "now": {"state": "running", "quiet_seconds": 0, "cpu_use": 1, "bytes": 1 << 30},
        "sent": [{"to": (number + step) % size, "bytes": 1000, "messages": 1} for step in steps],
        "entered": [[WORLD, 1], [2, 1], [3, 1]]} | (hang(number) if case == "hang" else {})
# The groups of a node's ranks, with the bytes that those ranks have sent in them.
def groups(numbers):
    found = {WORLD: {"id": WORLD, "bytes": 0, "messages": 0, "runs": [[0, size, 1]]}}
    for number in numbers:
        first, column = number - number % ROW, number % ROW
        for key, members, each in ((2 + 2 * first, range(first, min(size, first + ROW)), 100),
                                   (3 + 2 * column, range(column, size, ROW), 500)):
            group = found.setdefault(key, {"id": key, "bytes": 0, "messages": 0,
                                           "runs": [[members.start, len(members), members.step]]})
            group["bytes"] += each * (len(members) - 1)
            group["messages"] += len(members) - 1
    return list(found.values())
for node in range(nodes):
    numbers = range(128 * node, 128 * node + 128)
    save(f"job.json.parts/node-{node}.json", {
        "format": 1, "parts": 1, "node": node, "size": 128, "hostname": f"node{node}", "saved": now,
        "period": 3600, "ranks": [rank(number) for number in numbers], "groups": groups(numbers),
        "calls": [{"name": "MPI_Waitall", "count": 128, "bytes": 0, "seconds": 4480}]})
save("job.json", job | {
    "run": {"state": "running", "command": ["./app"], "parts": 1}, "calls": [],
    "nodes": [job["nodes"][0] | {"id": i, "hostname": f"node{i}"} for i in range(nodes)],
    "ranks": [node_ranks[i % 128] | {"rank": i, "node": i // 128} for i in range(size)]})
END
}

# measure NAME ARGUMENT...
measure() {
    local status=0
    env time -qo "$scratch/time" -f '%U %S %M' ./bindmap "${@:2}" >"$scratch/out" || status=$?
    ((status <= 1)) # check fails on a deadlock
    awk -v name="$1" '{ printf "%-40s %11.2f %7d\n", name, $1 + $2, $3 / 1024 }' "$scratch/time"
}

printf '%-40s %11s %7s\n' INPUT 'CPU SECONDS' MiB
(($#)) || set -- 250 1000
for nodes; do
    for case in grid random hang; do
        profile "$nodes" $case
        measure "$nodes nodes, $case: show --svg" show --from "$scratch/job.json" \
            --svg "${PICTURE:-$scratch/job.svg}"
        if grep '^The part of' "$scratch/out"; then exit 1; fi
    done
    measure "$nodes nodes, hang: check" check --from "$scratch/job.json"
    measure "$nodes nodes, hang: top" top "$scratch/job.json"
    tail -n 1 "$scratch/out" | grep -q "^Deadlock: Ranks $((64 * nodes))-$((128 * nodes - 1)) "
done
