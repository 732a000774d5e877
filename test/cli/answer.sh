#!/bin/bash
# Test the start of `bindmap show` for a profile: the run, the shares of the core time, the actions,
# and the picture of each rank's time. The profiles' figures are made up.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"
cd "$scratch" || exit
export TZ=UTC

# show FILTER: show base.json, changed by the filter.
show() { edit "$1" base.json >job.json && run "$bindmap" show --from job.json --svg job.svg; }

# The percentages in $out: useful, waiting, communication, idle cores and contention.
shares() { sed -n '/^Core time/,/^$/p' <<<"$out" | grep -oP '^  [a-zA-Z ]+\K\d+(?=%)' | xargs; }
actions() { grep -oP '^\d\. \K[a-z -]+' <<<"$out" | paste -sd,; }
commands() { sed -n '/^What would help/,/^$/s/^     //p' <<<"$out"; }

# divides NAME SHARES ACTIONS FILTER
divides() {
    show "$4"
    is "$1" "$status: $(shares): $(actions)" "0: $2: $3"
}

sound_profile 'core:2 pu:1' 0:1 >base.json
show .
is "the answer comes first, and a sound run gets no action" "$(head -n 12 <<<"$out")" \
    "Run: ./app 'in put'
Started 2026-12-29 10:00:00 UTC as job 4711.
Finished after 10 s.

Core time: 95% of 20.0 core-seconds was useful.
  useful                     95%  ######################################
  waiting for slower ranks    0%
  communication               5%  ##
  idle cores                  0%
  contention for CPUs         0%

2 ranks on 1 node"

divides "uneven work" "60 30 10 0 0" uneven-work '.ranks[0] |= spent(10; 9) | .ranks[1] |= spent(10; 3)'
is "its line lists the ranks" "$(PATH=$builddir:$PATH eval "$(commands)" | grep -c ' 100 MiB ')" 2
divides "a rank that finishes early waits for the other" "60 30 10 0 0" uneven-work \
    '.ranks[0] |= spent(10; 9) | .ranks[1] |= spent(3; 3)'
divides "another process puts no blame on MPI" "50 0 0 0 50" cpu-contention \
    '.ranks[0] |= spent(10; 5) | .ranks[1] |= spent(10; 5; 0; 5; "other_processes")'
divides "nor do two that take turns" "40 0 0 0 60" cpu-contention \
    '.ranks[] |= spent(10; 4; 0; 3; "other_processes")'
divides "too many threads beside another process leave no core idle" "50 0 0 0 50" \
    too-many-threads '.ranks[] |= (spent(10; 5; 0; 5; "own_threads")
        | .seen += {threads: 4, queued_behind: {own_threads: 8.75}})'
divides "ranks that sleep" "30 0 10 60 0" "" '.ranks[] |= spent(10; 3; 6; 0; "other_ranks")'
divides "the shares add up to 100" "34 0 33 33 0" "" \
    '.ranks[] |= spent(10; 3.36; 3.32; 0; "other_ranks")'
divides "heavy communication" "40 0 60 0 0" communication '.ranks[] |= spent(10; 4)'
is "its line has the job's command" "$(commands)" "mpiexec -n 1 bindmap run -- ./app 'in put'"
show '.ranks[] |= spent(10; 4) | .run.mpmd = true'
is "... unless the ranks have different commands" "$(commands)" "mpiexec -n 1 bindmap run -- PROGRAM"
divides "a run too short for advice" "40 0 60 0 0" "" '.ranks[] |= spent(0.1; 0.04)'
divides "parts of different ages" "95 0 5 0 0" "" '.ranks[1] |= spent(2; 1.9) | running'
like "a running job says how old its parts are" "$out" "Running for 10 s; last saved [0-9]+ s ago\."
divides "a missing rank is left out" "95 0 5 0 0" "" 'running | .ranks[1] |= missing'
divides "a profile without samples" "60 30 10" uneven-work 'del(.run)
    | .ranks[0] |= spent(10; 9) | .ranks[1] |= spent(10; 3) | .ranks[] |= del(.seen, .cpu_seconds)'
like "says what it cannot know" "$out" "^Core time.*idle cores and contention are not"

sound_profile 'core:2 pu:1' 0-1:0-1:0-1:0-1 >base.json
divides "ranks that outnumber the cores can still use them" "90 0 0 0 10" overlap,unbound \
    '.ranks[] |= spent(10; 4.5; 0; 5; "other_ranks")'
is "a launcher's options become a whole line" "$(commands | head -n 1)" \
    "mpiexec -ppn 2 ./app 'in put'"

sound_profile 'core:8 pu:1' 0-3:4-7 >base.json
divides "cores without a thread are idle" "20 0 5 75 0" idle-cores '.ranks[] |= spent(10; 8)'
show '.ranks[] |= (spent(10; 8) | .seen += {threads: 4, cpus: .cpus[:1], queued_behind: {own_threads: 6}})'
is "threads that have too few CPUs are offered more" "$(commands)" \
    "mpiexec -n 2 bindmap run --place --threads 4 -- ./app 'in put'"

sound_profile 'core:4 pu:1' 0:1:2:3 | many_nodes 8 >base.json
divides "at most three actions, the largest gain first" "23 17 45 0 15" \
    communication,uneven-work,cpu-contention '.ranks[] |= spent(10; 2.25) | .ranks[0] |= spent(10; 4)
    | .ranks[1] |= spent(10; 2.25; 0; 1.5; "other_processes") | .ranks[3] |= (.threads = 2 | del(.seen))'
is "each has a line" "$(commands | wc -l)" 3
divides "a better order" "80 0 20 0 0" "rank order" '.ranks[] |= spent(10; 8) | matrix(8; 1; 1000)'
like "its line has the job's command" "$(commands)" "^mpiexec -n 32 .*order.* -- ./app 'in put'$"
show '.ranks[] |= spent(10; 8) | matrix(8; 1; 1000) | .run.mpmd = true'
is "no line gives rank 0's command to ranks that have another" "$(grep -c ' -- PROGRAM$' <<<"$out") $(grep app <<<"$out")" \
    "2 Run: ./app 'in put' (on rank 0; some ranks have other commands)"

# ---- Faulty parts, and text from the job

faults() { echo "running | .run.state = \"stopped\" | .run.faulty_parts = [$1]"; }
show "$(faults '{node: 1, why: "is missing"}, {node: 2, why: "is cut short"}')"
like "a stopped job, with each faulty part" "$out" \
    $'Stopped without MPI_Finalize after 10 s.*\nThe part of node1 is missing.\nThe part of node2 is cut short.\n'
like "check names them too" "$("$bindmap" check --from job.json)" "^The part of node1 is missing"
show "$(faults '{node: range(7), why: "is missing"}, {node: 7, why: "is cut short"}')"
like "many are folded" "$out" \
    $'\nThe part of each of 7 nodes \\(node0 ... node6\\) is missing.\nThe part of node7 is cut short.\n\n'
show "$(faults '(range(8) | {node: ., why: "is \(.) s old"})')"
like "also if their causes differ" "$out" $'node3 is 3 s old.\n4 more parts are faulty'

show '.ranks[] |= spent(10; 3) | running
    | .ranks[] |= (waits("MPI_Recv"; [(.rank + 1) % 32]) | .waiting.deadlocked = true)'
like "a hang follows the run's lines" "$out" $'ago\\.\n\nWaiting:\n.*\nDeadlock: [^\n]*\n\nCore time'
is "and its time in MPI gets no action" "$(actions)" ""

# shellcheck disable=SC2016
show '"\u001b]0;x\u0007<b>&$(touch hit)\u202e\n" as $text | .ranks[] |= spent(10; 4) | running
    | .run += {command: [$text], job: $text, faulty_parts: [{node: 0, why: $text}]}
    | .nodes[].hostname = $text | .ranks[0] |= (.seen.cpus = $text | .seen.queued_behind.other_ranks = 1)
    | .ranks[1] |= waits("MPI_Recv"; [0]) | .ranks[1].waiting.at = $text'
for command in "show --from" "check --from" "top --all"; do
    # shellcheck disable=SC2086
    is "no control character gets through $command" \
        "$("$bindmap" $command job.json | something | grep -cP '[\x00-\x1f\x{202e}]|^nothing')" 0
done
mpiexec() { printf %s "${*: -1}"; }
is "a shell reads the command back" "$(eval "$(commands | grep ^mpiexec)")$(ls hit 2>/dev/null)" \
    "$(jq -j '.run.command[0]' job.json)"
is "the picture has it as text" "$(xmllint --xpath 'count(//*[name()="b"])' job.svg)" 0

# ---- The picture

# drawn XPATH: evaluate the expression on job.svg.
drawn() { xmllint --xpath "$1" <(sed 's/ xmlns="[^"]*"//' job.svg) | something; }
columns='//g[@id="time"]/g'
show '.ranks[1] |= spent(10; 5; 1; 2.5; "other_processes")'
is "a column has the rank's shares of its height of 160" \
    "$(drawn "${columns}[2]/rect/@height" | xargs) $(drawn "${columns}[2]/title/text()")" \
    "height=80.0 height=16.0 height=40.0 height=24.0 rank 1: 50% useful, 10% asleep outside MPI, 25% queued for a CPU, 15% in MPI"
sound_profile 'core:64 pu:1' "$(seq -s: 0 63)" | many_nodes 8 >base.json
show '.ranks[] |= spent(10; 5) | .ranks[100] |= spent(10; 9)'
is "in a large job a column is several ranks, and marks the slowest" \
    "$(drawn "count($columns)") $(drawn "${columns}[rect[@y = 15]]/title/text()" | cut -d, -f1)" \
    "128 ranks 100-103: 60% useful"
done_testing
