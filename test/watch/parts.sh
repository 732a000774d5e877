#!/bin/bash
# The parts of a running job: while it runs, after it is killed, when they are damaged, and when the
# file system stalls or fills. Each job is launched on the MPI under test.
# shellcheck source=test/watch/common.sh
. "$(dirname "$0")/common.sh"

has_started='[.ranks[].sent[]?.messages] | length > 0 and all(. == 100)'
faults() { joined job.json '[.run.faulty_parts[]? | "\(.node) \(.why)"] | join(", ")'; }

# start WHERE [OPTION...]: start a job that lasts until `stop`, and wait until it has done its steps.
start() {
    rm -f go
    run_at "$1" "$bindmap" run --profile job.json "${@:2}" -- "$troubles" lasting 0.05 &&
        echo "$status $(grep -v 'Warning: setpgid' <<<"$err")" >ended & # a race in Open MPI's launcher
    job=$!
    eventually job.json "(.run.state == \"running\" and .run.faulty_parts == null) and ($has_started)"
}
stop() {
    touch go
    wait "$job"
}

start 2
is "a running job" "$(joined job.json '[.run.state, .ranks[].now.state, all(.ranks[]; .now.bytes > 1e6)]')" \
    '["running","running","running",true]'
first=$(joined job.json '.ranks[0].seconds')
ok "... renews its part" eventually job.json ".ranks[0].seconds > $first + 1"
run "$bindmap" show --from - <job.json
like "... which cannot be found from standard input" "$status $err" "^2 .*give the profile's path"
rm -r job.json.parts
ok "... and makes its folder again" eventually job.json "$has_started"
mapfile -t all < <(ranks_below $job && watchers_here)
is "... with one watcher" "${#all[@]}" 3
kill -KILL "${all[@]}"
wait $job
ok "after kill -9 of the ranks and the watcher, the run has stopped" eventually job.json '.run.state == "stopped"'
is "... and the profile has it up to then" "$(joined job.json "$has_started")" true

cp job.json.parts/node-0.json job.json.parts/node-7.json
start 2
kill -KILL "$(watchers_here)"
stop
is "a job outlives its watcher" "$(<ended)$(jq -c "[.run.state, ($has_started)]" job.json)" '0 ["finished",true]'

start 2 --hang-timeout 2
mapfile -t all < <(ranks_below $job && watchers_here)
kill -STOP "${all[@]}"
sleep 5
kill -CONT "${all[@]}"
sleep 1
stop
is "a job that was suspended does not time out, and removes the parts of earlier runs" \
    "$(<ended)$(echo job.json*)" "0 job.json"

# A FIFO that nobody reads blocks whoever opens it, as a file system that has stalled does.
start 2
until rm -f job.json.parts/node-0.json && mkfifo job.json.parts/node-0.json 2>/dev/null && sleep 2 &&
    [[ -p job.json.parts/node-0.json ]]; do :; done
stop
is "a job ends well although its watcher is stuck" "$(<ended)$(jq -r .run.state job.json)" "0 finished"
for ((i = 0; i < 50; i++)); do [[ -z $(watchers_here) ]] || sleep 0.1; done
is "... and the watcher exits" "$(watchers_here)" ""
rm -rf job.json*

mkfifo pipe
cat pipe >piped.json &
run launch 2 "$bindmap" run --profile pipe -- "$troubles" sound 0.05
wait $!
is "a pipe gets the finished profile alone" "$status $(jq -r .run.state piped.json) $(echo pipe*)" "0 finished pipe piped.json"

run launch 2 "$bindmap" run --profile job.json -- "$troubles" limited 0.05
like "a limit on the size of files costs no job, and the parts stay" \
    "$status $(echo job.json*) $(joined job.json "$has_started") $err" \
    "^0 job.json job.json.parts true bindmap: --profile: cannot write .*File too large$"
rm -r job.json*

need_root || done_testing

mkdir small
rm -f go
export builddir
# shellcheck disable=SC2016
run unshare --mount bash -c 'mount -t tmpfs -o size=64k tmpfs small
    (until [[ -s small/job.json.parts/node-0.json ]] || ((SECONDS > 60)); do sleep 0.1; done
        for _ in {1..30}; do cat /dev/zero >>small/filler 2>/dev/null; sleep 0.1; done
        "$1" show --from small/job.json --json >while-full.json
        rm small/filler; touch go) &
    . "$0"; launch 2 "$1" run --profile small/job.json -- "$2" lasting 0.05 && jq -r .run.state small/job.json' \
    "$srcdir/test/lib.sh" "$bindmap" "$troubles"
like "a full disk costs one line, and the part before stays whole" \
    "$status $out $(jq -c '[.run.faulty_parts, .ranks[0].seconds > 0]' while-full.json) $err" \
    '^0 finished \[null,true\] bindmap: --profile: cannot write .*No space left on device; the job goes on$'

start 0,1,2,3
cp job.json.parts/node-3.json foreign.json
stop
is "a job on four hosts leaves one file" "$(<ended)$(echo job.json*)" "0 job.json"
start 0,1,2,3
mapfile -t all < <(ranks_below $job)
kill -KILL "${all[@]}"
wait $job
eventually job.json '.run.state == "stopped"'
rm job.json.parts/node-0.json
truncate -s 300 job.json.parts/node-1.json
cp foreign.json job.json.parts/node-3.json
like "parts that are missing, cut short or from another run are named" "$(faults)" \
    "^0 is missing, 1 cannot be read: .*cut short, 3 is from another run$"
is "... and the rest is shown" "$(joined job.json '[.ranks[].sent[0].messages]')" "[null,null,100,null]"
run "$bindmap" show --from job.json
like "... also as text" "$status $out" "^0 .*node0.*missing.*node1.*cut short.*node3.*another run"
done_testing
