#!/bin/bash
# Test what `bindmap top` prints into a pipe, on profiles whose figures are made up.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"
cd "$scratch" || exit

# top FILTER [OPTION]: print the table for base.json, changed by the filter.
top() { edit "$1" base.json | "$bindmap" top - "${@:2}" | sed -n '/^RANKS/,/^$/p' | grep . | something; }

sound_profile 'core:4 pu:1' 0-1:2-3 >base.json
is "a running job" "$(top 'running | .ranks[0] |= waits("MPI_Barrier"; [1])
    | .ranks[1] |= (.seen += {threads: 3, cpus: "1-3"} | .now += {cpu_use: 2.5, quiet_seconds: 200})')" \
    "RANKS  CPUS  THR   USE    MEMORY  IN MPI  NOW
pretend: 2 ranks, 3.5 CPUs busy, 100 MiB
0      0-1     1  100%  50.0 MiB      5%  MPI_Barrier for 5 s
1      1-3     3  250%  50.0 MiB      5%  computing for 3 min"
like "a rank that hardly gets a CPU is not asleep" \
    "$(top 'running | .ranks[].now.cpu_use = 0.01 | .ranks[1].now.busy = true')" $'\n0 .*asleep\n1 .*computing$'
is "a finished job has totals" "$(top '.ranks[1] |= spent(10; 4; 1; 3; "other_processes")')" \
    "RANKS  CPUS  THR   USE     PEAK  IN MPI  QUEUED  CPU TIME
pretend: 2 ranks, 1.6 CPUs busy, 200 MiB
0      0-1     1  100%  100 MiB      5%      0%      10 s
1      2-3     1   60%  100 MiB     20%     30%       6 s"
like "the account of the waits comes last" \
    "$(edit 'running | .ranks[0] |= waits("MPI_Recv"; [1])' base.json | "$bindmap" top -)" \
    $'computing\n\nWaiting:\n.*solver.c:88'
like "a stopped job" "$(top 'running | .run.state = "stopped"
    | .ranks[0].now += {state: "suspended", call: "MPI_Send"} | .ranks[1].now.state = "ended"')" \
    $'LAST SEEN\n.* suspended in MPI_Send\n.* ended$'
run "$bindmap" top "$srcdir/test/order/profile1.json"
like "a profile of the first release" "$status $(xargs <<<"$out")" "^0 8 ranks.* node0: 4 ranks 0 0 - - - 97% - - 2 "

# The figures are noisy, and the ranks are in different calls.
sound_profile 'core:16 pu:1' "$(seq -s: 0 15)" | many_nodes 16 |
    edit '.ranks[] |= spent(10; 8 + .rank * 7 % 11 / 10) | running
        | .ranks[] |= (.now.cpu_use = 0.9 + .rank * 5 % 13 / 100 | .now.bytes += .rank * 8192
            | if .rank % 4 == 0 then .now.call = "MPI_Waitall" else . end)' >base.json
like "alike ranks and nodes are one row" "$(top . | sed 1d | xargs)" \
    '^node0 \.\.\. node15 \(16 nodes\), each: 16 ranks, 15.4 CPUs busy, 816 MiB 0-255 0-15 1 96% 51.0 MiB 15% 25% MPI_Waitall, 75% computing$'
is "--all lists each node and rank" "$(top . --all | grep -c ^node) $(top . --all | grep -c '^[0-9]')" \
    "16 256"
for change in '.now.bytes *= 3' '.now.cpu_use = 0.5' '.seen.threads = 2' '.now.state = "ended"' \
    '.mpi_seconds = 8' '.seen.cpus = "0-1"' 'waits("MPI_Recv"; [0])' missing; do
    is "a rank stands out by $change" "$(top ".ranks[37] |= ($change)" | cut -d' ' -f1 | xargs)" \
        "RANKS node0 0-31,48-255 node2: 32-36,38-47 37"
done
out=$(top '.ranks[] |= if .rank % 2 == 1 then waits("MPI_Neighbor_alltoall"; [0]) else . end')
like "a long list of ranks has its length" "$out" $'\n128: 0,2,4,6...  .*\n128: 1,3,5,7...  '

"$bindmap" show --json --cpus 0 >report.json
refuses "no file" "top: name the file" top
refuses "a file that does not exist" "top: cannot read none.json" top none.json
refuses "a report" "report.json is a report and no profile" top report.json
refuses "two files" "unexpected argument 'b'" top a b
done_testing
