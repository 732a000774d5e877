#!/bin/bash
# Test `bindmap order` on grids, traffic files and profiles. The script does not rely on the
# command's own figures: it counts the bytes between nodes from each order's JSON.
# shellcheck source=test/order/common.sh
. "$(dirname "$0")/common.sh"

order() { run "$bindmap" order --json "$@"; }
at_most() { ok "$1: $2, at most $3" test "$2" -le "$3"; }

# ---- Grids

# tiles LENGTHS PERIODIC RANKS-PER-NODE BEFORE AFTER: ordering the grid reduces the pairs of
# neighbours on different nodes from BEFORE to AFTER, whether it is given as --grid or as traffic.
# With its ranks renumbered at random, the result may be up to 35% worse.
tiles() {
    local periodic=()
    (($2 == 0)) || periodic=(--periodic)
    grid_traffic "$1" "$2" >traffic
    order --grid "$1" "${periodic[@]}" --ranks-per-node "$3"
    is "--grid $1 ${periodic[*]}" "$(bytes_apart traffic <<<"$out")" "$5"
    like "$1: the summary has the counts before and after" "$err" "between nodes +$4 +$5 "
    order --traffic traffic --ranks-per-node "$3"
    like "$1: the grid is recognised in traffic" "$(bytes_apart traffic <<<"$out") $err" \
        "^$5 .* that of the grid $1"
    $HAVE_SCOTCH || return 0
    grid_traffic "$1" "$2" 7 >traffic
    order --traffic traffic --ranks-per-node "$3"
    at_most "$1: ranks renumbered at random" "$(bytes_apart traffic <<<"$out")" $(($5 * 135 / 100))
}
$HAVE_SCOTCH || unmet "needs Scotch"
tiles 16x16x16 1 128 4608 2560
tiles 64x64 0 64 4032 896

grid_traffic 8x8 0 | awk '{ print $1, $2, $2 - $1 == 8 ? 100 : 1 }' >traffic
order --traffic traffic --ranks-per-node 8
is "a heavy axis is not cut" "$(bytes_apart traffic <<<"$out")" 56
grid_traffic 12x12 0 |
    awk '{ print $1, $2, 10 } $2 - $1 == 12 && $1 % 12 { print $1, $2 - 1, 1 }' >traffic
order --traffic traffic --ranks-per-node 16
like "a stencil with diagonals" "$err" "that of the grid 12x12.*between nodes +[0-9]+ +520 "

order --grid 13x17 --ranks-per-node 24
is "prime lengths, and a last node partly filled" "$(node_sizes <<<"$out")" \
    "24 24 24 24 24 24 24 24 24 5"
at_most "prime lengths still make tiles" "$(bytes_apart <(grid_traffic 13x17 0) <<<"$out")" 75
order --grid 6x6 --hosts a:10,b:3,c:16,d:20,e:1
is "hosts of unequal size" "$(node_sizes <<<"$out")" "10 3 16 7"
order --grid ' 2 X 5 ' --hosts 'n[08-10]'
is "an even share of the hosts" "$(node_sizes <<<"$out")" "4 3 3"
order --grid 1 --ranks-per-node 4
is "one rank" "$status $(node_sizes <<<"$out")" "0 1"

# ---- Local ranks

machine='pack:2 numa:2 l3:4 core:4 pu:1'
grid_traffic 16x16 0 >traffic
order --grid 16x16 --topology "$machine"
is "with one rank on each core, NUMA nodes and L3s get tiles too" \
    "$(for group_size in 64 16 4; do bytes_apart traffic $group_size <<<"$out"; done | xargs)" \
    "32 96 224"

if $HAVE_SCOTCH; then
    # Groups of 4 talk most, groups of 16 less, and groups of 64 least. Member i is rank 37 i % 128.
    awk 'BEGIN { for (i = 0; i < 128; i++) for (j = 0; j < i; j++) if (int(i / 64) == int(j / 64))
        print i * 37 % 128, j * 37 % 128,
            int(i / 4) == int(j / 4) ? 1000 : int(i / 16) == int(j / 16) ? 30 : 1 }' >nested
    order --traffic nested --topology "$machine"
    is "nested groups find their nodes, NUMA nodes and L3s" \
        "$(for group_size in 64 16 4; do bytes_apart nested $group_size <<<"$out"; done | xargs)" \
        "0 3072 $((3072 + 768 * 30))"
    first=${out:-an order}
    run taskset -c "$(by_rank "$probe" | grep -oE '^[0-9]+')" "$bindmap" order --json \
        --traffic <(tac nested) --topology "$machine"
    is "the order depends neither on the order of lines nor on the CPU count" "$out" "$first"

    order --traffic nested --ranks 131 --hosts a:50,b:7,c:74
    is "ranks that send nothing, on unequal nodes" "$(node_sizes <<<"$out")" "50 7 74"
    grid_traffic 6x7 1 3 | as_profile 'if . < 5 then 0 else 1 + (. + 1) % 3 end' >uneven.json
    order --from uneven.json
    is "a profile's nodes keep their sizes" "$(node_sizes <<<"$out") $(jq .changed <<<"$out")" \
        "5 13 12 12 true"
fi

# ---- Orders that need no change

# stays NAME OPTION...: on nodes of 8 consecutive ranks, the command keeps the order, and says so.
stays() {
    order "${@:2}" --ranks-per-node 8
    like "$1" "$(jq '.changed or any(.ranks[]; .node * 8 + .local_rank != .rank)' <<<"$out") $err" \
        "^false .*The order stays"
}
stays "a ring keeps its order" --grid 64 --periodic --topology 'numa:2 core:4 pu:1'
awk 'BEGIN { for (i = 0; i < 64; i++) for (j = 0; j < 64; j++) print i, j, 5000 }' >traffic
stays "all-to-all keeps its order" --traffic traffic
if $HAVE_SCOTCH; then
    stays "all-to-all keeps its order inside a node" --traffic traffic \
        --topology 'numa:2 core:4 pu:1'
    awk 'int($1 / 8) == int($2 / 8) || ($1 * $2) % 7 == 1' traffic >suited
    stays "traffic that already suits the order keeps it" --traffic suited
fi

# ---- Profiles

order --from "$profile"
is "a profile of format 1" "$(jq -c .between_nodes <<<"$out")" \
    '{"unit":"bytes","before":36000,"after":12000}'
is "the stored profile gives the stored order" "$(jq -c '[.ranks[].node]' <<<"$out")" \
    "$(jq -c '[.ranks[].node]' "$saved_order")"
order --from "$profile" --ranks-per-node 3
is "a profile on nodes of another size" "$(node_sizes <<<"$out")" "3 3 2"
run "$bindmap" order --from "$profile" -o order.json
like "-o saves the JSON, and the summary is printed" "$(node_sizes <order.json) $out" \
    "^4 4 8 ranks on 2 nodes; .*between nodes +36000 +12000  -67%.*NODE  RANKS"

# ---- Traffic files

printf '0 2 1500000\n1 3 2000\n0 1 7\n3 2 1\n' >clean
order --traffic clean --ranks-per-node 2
clean=$out
is "a clean file" "$(jq -c '[.between_nodes[], .ranks[].node]' <<<"$out")" \
    '["bytes",1502000,8,0,1,0,1]'
while IFS='|' read -r name text; do
    order --traffic - --ranks-per-node 2 < <(printf '%b' "$text")
    is "$name" "$out" "${clean:-an order}"
done <<'FILES'
commas and a header|from,to,bytes\n0,2,1500000\n1, 3, 2000\n0,1,7,\n3,2,1
tabs, CRLF and a byte order mark|\xef\xbb\xbf0\t2\t1500000\r\n1\t3\t2000\r\n\r\n0\t1\t7\r\n3\t2\t1\r\n
semicolons, quotes and a decimal comma|"A";"B";"N"\r"0";"2";"1,5e6"\r1;3;2000\r;;\r0;1;7\r3;2;1\r
1.5e6, and one pair twice|0 2 1.5e6\n1 3 500\n3 1 1E3\n 1  3.0  500\n0 1 7\n3 2 1\n2 2 99\n
a title and comments|Job 42 on 2 nodes\n\nFrom rank  To rank  Size (bytes)\n0 2 1500000 # most\n1 3 2000\n0 1 7\n3 2 1
columns by name, and a header twice|bytes,messages,src,dst\n1500000,9,0,2\n2000,9,1,3\nbytes,messages,src,dst\n7,9,0,1\n1,9,3,2
FILES

while IFS='|' read -r name text message; do
    printf '%b' "$text" >bad
    refuses "$name" "--traffic: bad: $message" order --traffic bad --ranks-per-node 2
done <<'FILES'
a negative rank|0 1 5\n\n-1 2 5|line 3: rank -1 is negative
an absent rank|0,1,5\n1,,5|line 2: a rank is absent
an absent rank in the first line|,1,5|line 1: a rank is absent
a short line|0 1 5\n1 5|line 2: it has 2 fields
a fourth column without a name|0 1 5 9|line 1: it has 4 fields
a word for a rank|x 1 5\n0 1 5|line 1: 'x' is not a rank
a spreadsheet's error|0,1,5\n#N/A,2,5|line 2: '#N/A' is not a rank
a gap between tabs|from\tto\tbytes\tcount\n0\t\t5\t1|line 2: it has 3 fields
half a rank|0 1.5 5|line 1: '1.5' is not a rank
negative bytes|0 1 -5|line 1: '-5' is not a number of bytes
bytes that are not a number|0 1 5\n0 1 nan|line 2: 'nan' is not
thousands or decimals|0;1;1.500|line 1: '1.500' bytes is ambiguous
too many bytes|0 1 1e18\n0 1 1e18|line 2: .*limit of 1 EiB
too high a rank|0 2097152 5|line 1: .*limit of 2097152 ranks
UTF-16|\xff\xfe0\x00|line 1: .*not plain text
no traffic|from to bytes\n0 0 5\n0 1 0|it has no traffic
FILES
refuses "an endless line" "limit of 4095 bytes" order --traffic <(yes 1 | tr -d '\n') \
    --ranks-per-node 2
refuses "endless words" "line 101: " order --traffic <(yes) --ranks-per-node 2
refuses "a rank past --ranks" "line 2: rank 3 is past the job's 3 ranks" order --traffic clean \
    -n 3 --ranks-per-node 2
refuses "a report with no traffic" "--from: .*has no traffic; .*run --profile" order --from "$saved"
refuses "a profile with no traffic" "has no traffic from one rank" order \
    --from <(jq '.ranks[].sent = []' "$profile")
refuses "a peer that is absent" "rank 2 sends to rank 8, which is missing" \
    order --from <(jq '.ranks[2].sent[0].to = 8' "$profile")
refuses "a peer that is negative" 'line [0-9]+: .*"to" must be' order \
    --from <(jq '.ranks[2].sent[0].to = -1' "$profile")

# ---- The launchers' files

# emitted LAUNCHER OPTION...: print the launcher's options, and then the file that they refer to.
emitted() { "$bindmap" order --emit "$1" -o order.txt "${@:2}" 2>err && paste -sd' ' order.txt; }
is "Hydra gets a repeating order once" \
    "$(emitted hydra --from "$profile" | xargs) $(grep -c warning err)" \
    "-f ./order.txt node0:2 node1:2 0"
like "an order that does not repeat gets a warning for Hydra" \
    "$(emitted Hydra --grid 4x4 --hosts a,b,c,d | xargs) $(<err)" \
    "a:2 b:2 a:2 b:2 c:2 d:2 c:2 d:2 .*warning: Hydra .* without shared memory"
is "Intel MPI gets every run of ranks, and no warning" \
    "$(emitted intelmpi --grid 4x4 --hosts a,b,c,d | xargs) $(grep -c warning err)" \
    "-machinefile ./order.txt a:2 b:2 a:2 b:2 c:2 d:2 c:2 d:2 0"
is "Slurm gets the hosts of its allocation" \
    "$(SLURM_JOB_NODELIST='r[1-2]n[09,11]' emitted slurm --grid 8 | xargs)" \
    "--distribution=arbitrary --nodelist=./order.txt r1n09 r1n09 r1n11 r1n11 r2n09 r2n09 r2n11 r2n11"
like "the user is told to drop srun's -N" "$(<err)" "drop -N .*23.11"
printf '%s\n' x x y y x x y y >nodes
like "the allocation's hosts come before the profile's" \
    "$(PBS_NODEFILE=nodes emitted openmpi --from "$profile")" \
    "x x y y x x y y$"
like "--hosts comes before the allocation and the profile" \
    "$(PBS_NODEFILE=nodes emitted openmpi --from "$profile" --hosts 'p, q')" "p p q q p p q q$"
is "Cray MPICH gets each node's ranks by local rank" \
    "$(emitted cray --grid 4x4 --ranks-per-node 8 --topology 'numa:2 core:4 pu:1' | xargs)" \
    "env MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=./order.txt 0,1,4,5,2,3,6,7 8,9,12,13,10,11,14,15"
emitted cray --grid 4x4 --hosts a:6,b:10 >/dev/null
like "unequal nodes get a warning for Cray MPICH" "$(<err)" "warning: the nodes differ in size"

echo old >order.txt
emit=(order --grid 4x4 -o order.txt --emit)
refuses "no hosts" "name the hosts" "${emit[@]}" hydra --ranks-per-node 4
refuses "too few hosts" "4 nodes, but --hosts names only 2" "${emit[@]}" hydra --ranks-per-node 4 \
    --hosts a,b,a
refuses "too few slots" "they take 8 ranks, but the job has 16" "${emit[@]}" hydra --hosts a:4,b:4
refuses "slots for some hosts" "for every host" "${emit[@]}" hydra --hosts a:4,b
refuses "an invalid host name" "'a;b' is not the name" "${emit[@]}" hydra --hosts 'a;b'
refuses "a bad range of hosts" "'\[3-1\]' is not a list" "${emit[@]}" hydra --hosts 'n[3-1]'
refuses "another launcher" "'lsf' is not" "${emit[@]}" lsf
refuses "a profile whose hosts have one name" "the profile names only 1 host" \
    order --from <(jq '.nodes[].hostname = "a"' "$profile") --emit slurm -o order.txt
is "the old file is kept" "$(<order.txt)" old
refuses "a path that a shell would split" "cannot stand in a launch line" order --grid 4 \
    --emit cray -o 'a b'
refuses "a file in a missing folder" "--output: .*none/a" order --grid 4 --emit cray -o none/a
refuses "--emit without a file" "-o order.txt" order --grid 4 --emit cray
refuses "no source" "give one of" order
refuses "two sources" "give one of" order --grid 4 --traffic clean
refuses "no size of a node" "how many ranks a node has" order --grid 4x4
refuses "a bad grid" "--grid: '4x0' is not a grid" order --grid 4x0
refuses "too large a grid" "limit of 2097152 ranks" order --grid 4096x4096x4096
refuses "too small a machine" "--topology: 8 ranks cannot fit" order --grid 4x4 --ranks-per-node 8 \
    --topology pu:4
done_testing
