#!/bin/bash
# Test the findings that come from what a profile saw, on profiles whose figures are made up.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"
cd "$scratch" || exit

# finds NAME FINDINGS FILTER: the profile base.json, changed by the filter, has these findings.
finds() {
    is "$1" "$(edit "$3" base.json | "$bindmap" check --from - --json | finding_ids)" "$2"
}
# The start of a filter that gives every rank 4 busy threads, queued behind one another.
crowded='.ranks[].seen |= (.threads = 4 | .queued_behind.own_threads'

sound_profile 'core:2 pu:1' 0:1 >base.json
finds "a sound job" "" .
finds "heavy communication is no fault" "" '.ranks[] |= spent(10; 2)'
finds "a rank with four times the work" uneven-work:0 '.ranks[1] |= spent(10; 2.4)'
finds "a small difference in work" "" '.ranks[1] |= spent(10; 7.5)'
finds "uneven work in a short run" "" '.ranks[0] |= spent(0.5; 0.5) | .ranks[1] |= spent(0.5; 0.1)'
finds "uneven work that is a small part of the run" "" \
    '.ranks[0] |= spent(100; 5) | .ranks[1] |= spent(100; 1)'
finds "a rank that finishes early" uneven-work:0 '.ranks[1] |= spent(2.5; 2.4)'
finds "parts of a running job that differ in age" "" '.ranks[1] |= spent(5; 4.75) | running'
finds "a missing rank" "" 'running | .ranks[1] |= missing'

finds "another process puts no blame on the balance" cpu-contention:1 \
    '.ranks[0] |= spent(10; 5) | .ranks[1] |= spent(10; 5; 0; 5; "other_processes")'
finds "uneven work beside another process" "cpu-contention:1 uneven-work:0" \
    '.ranks[1] |= spent(10; 2.4; 0; 2.4; "other_processes")'
finds "queueing inside MPI takes nothing from the work" cpu-contention:1 \
    '.ranks[] |= spent(10; 5) | .ranks[1].seen.queued_behind.other_processes = 4'
finds "noise at the start" "" '.ranks[] |= spent(1.5; 1; 0; 0.4; "other_processes")'
finds "a busy minute in an hour" "" '.ranks[] |= spent(3600; 3400; 0; 60; "other_processes")'
finds "ranks that moved onto one CPU" overlap:0,1 \
    '.ranks[] |= (spent(10; 4.8; 0; 5; "other_ranks") | .seen.cpus = "0")'

finds "threads that nobody declared" too-many-threads:0,1 "$crowded = 7)"
finds "threads that were busy for a moment" "" "$crowded = 0.1)"
finds "one rank's threads put no blame on the balance" too-many-threads:0 \
    '.ranks[1] |= spent(10; 2.4) | .ranks[0].seen |= (.threads = 4 | .queued_behind.own_threads = 7.1)'
finds "declared threads that the program does not have" "" '.ranks[].threads = 4'
finds "nor beside another process" cpu-contention:0,1 \
    '.ranks[] |= (spent(10; 5; 0; 5; "other_processes") | .threads = 4)'
finds "declared threads that it has" too-many-threads:0,1 ".ranks[].threads = 4 | $crowded = 0.5)"
finds "declared threads of ranks that were not seen" too-many-threads:0,1 \
    '.ranks[] |= (.threads = 4 | del(.seen))'

release='del(.run) | .ranks[] |= del(.seen, .cpu_seconds, .useful_seconds, .queued_seconds)'
finds "uneven work in a profile without samples" uneven-work:0 \
    ".ranks[1] |= spent(10; 2.4) | $release"
finds "but not if its ranks overlap" overlap:0,1 \
    ".ranks[1] |= spent(10; 2.4) | .ranks[].cpus = \"0\" | $release"

edit "$crowded = 7)" base.json >threads.json
run "$bindmap" check --from threads.json
like "the message has what was seen, and an error sets the status" "$status $out" \
    "^1 error: too-many-threads.*4 busy threads of rank 0 took turns on CPU 0.* 70% .*OMP_NUM_THREADS=1"
edit 'del(.machines) | .ranks[1] |= spent(10; 2.4)' threads.json |
    "$bindmap" show --json --from - >once.json
is "a profile without machines gives the same findings again" \
    "$("$bindmap" show --json --from once.json | jq -c .findings)" "$(jq -c .findings once.json)"

sound_profile 'core:4 pu:1' 0-3:0-3 >base.json
finds "unbound ranks that leave cores idle" "unbound:0,1 idle-cores:0,1" .
finds "unbound ranks that bind themselves" "" \
    '.ranks[0].seen += {cpus: "0-1", threads: 2} | .ranks[1].seen += {cpus: "2-3", threads: 2}'
finds "a shared mask with too few CPUs for the threads" "too-many-threads:0,1 unbound:0,1" \
    '.ranks[] |= (spent(10; 5; 0; 5; "other_ranks") | .seen.threads = 4)'

sound_profile 'core:4 pu:1' 0-2:1-3 |
    edit '.ranks[].seen.threads = 2' >base.json
finds "masks that overlap" overlap:0,1 .
finds "ranks that moved apart" "" '.ranks[0].seen.cpus = "0-1" | .ranks[1].seen.cpus = "2-3"'

OMP_PLACES=cores OMP_PROC_BIND=primary sound_profile 'core:2 pu:1' 0-1 >base.json
finds "a policy that would stack threads, in a program that has none" "" .
finds "and in one that has them" "too-many-threads:0 stacked-threads:0" "$crowded = 7)"

sound_profile 'core:8 pu:1' 0-3:4-7 >base.json
finds "cores for threads that never came" idle-cores:0,1 '.ranks[].threads = 4'
finds "cores that have their threads" "" '.ranks[].seen.threads = 4'
sound_profile 'l3:2 core:4 pu:1' 0-3:4-7 >base.json
finds "a rank for each L3 may leave cores idle" "" .
done_testing
