#!/bin/bash
# The findings about real jobs of two bound ranks, each launched with one trouble. Nothing else may
# run meanwhile.
# shellcheck source=test/watch/common.sh
. "$(dirname "$0")/common.sh"

[[ -z $SANITIZER_FLAGS ]] || { skip "findings" "the sanitizers would change the times" && done_testing; }
mapfile -t cpus < <(hwloc-calc --physical-output -I pu --single core:0 && hwloc-calc --physical-output -I pu --single core:1)
if ((${#cpus[@]} < 2)) || [[ -z ${cpus[1]} ]]; then
    skip "findings" "needs two cores"
    done_testing
fi
export FIRST_CPU=${cpus[0]}

# finds CASE FINDINGS CONDITION: the job has those findings, but for any about the machine's other
# cores, and its profile meets a jq condition.
finds() {
    LAUNCH_OPTIONS="--bind-to core" run launch 2 "$bindmap" run --profile job.json -- "$troubles" "$1" 2
    err+=$(jq -c '.efficiency, (.ranks[] | del(.levels, .sent))' job.json)
    is "${4:-$1}" "$status $(jq -rc "def near(\$to; \$by): . - \$to | fabs < \$by;
        [([.findings[].id] - [\"idle-cores\", \"imbalance\"] | join(\",\")), ($3)]" job.json)" "0 [\"$2\",true]"
}

finds sound "" '.efficiency.load_balance > 0.9 and all(.ranks[]; .seen.threads == 1 and .seen.cpus == .cpus)'
finds dozing "" 'all(.ranks[]; .seen.threads == 1)' "threads that mostly sleep"
# The ranks work for 2 s and for 0.5 s, so the mean over the largest is 0.625.
finds uneven uneven-work '(.efficiency.load_balance | near(0.625; 0.05)) and (.ranks[1].useful_seconds | near(0.5; 0.15))'
# The last rank works for 8 s, and the other for 2 s, after which it is in MPI_Finalize.
finds late uneven-work '.efficiency.load_balance | near(0.625; 0.05)' "a rank that finishes late"
finds threads too-many-threads 'all(.ranks[]; .seen.threads == 4)'
finds rebind overlap "all(.ranks[]; .seen.cpus == \"${cpus[0]}\")"
finds phases "" 'all(.ranks[]; (.useful_seconds | near(2; 0.3)) and .cpu_seconds < 3 and .seconds < 3)'

taskset -c "${cpus[1]}" timeout 60 sh -c 'while :; do :; done' &
spinner=$!
finds sound cpu-contention '.findings[-1].ranks == [1] and .ranks[1].queued_seconds > 1' "beside a process that spins"
kill $spinner
done_testing
