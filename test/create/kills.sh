#!/bin/bash
# A job ends on kill -9 and on Ctrl-C. It leaves a file behind only if it was in the middle of
# creating a segment, and the next job removes that file.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
churn=$builddir/test/create/job_churn
pids=$scratch/pids
export BINDMAP_SHM_DIR=$scratch/shm LAUNCH_TIMEOUT=30
mkdir "$BINDMAP_SHM_DIR" "$pids"

files() { find "$BINDMAP_SHM_DIR" -type f; }
await() { timeout 30 bash -c "until [[ -s '$pids/$1' ]]; do sleep 0.01; done"; }

# Print the ranks of the last job that still run after they have had time to end.
survivors() {
    local file
    for file in "$pids"/*; do
        timeout 10 bash -c "while grep -qs '^State:.[^Z]' /proc/$(<"$file")/status; do sleep 0.01; done" ||
            echo "${file##*/}"
    done
}

# The first round is killed while it creates a segment, so the second surely has a file to remove.
RANDOM=7
rounds=4 hung=0 left=0 outlived=0 stale=()
[[ -z ${BINDMAP_TEST_LONG:-} ]] || rounds=100
for ((round = 0; round < rounds; round++)); do
    rm -f "$pids"/*
    mode=churn victim=$((round % 2 ? 1 + RANDOM % 2 : 0))
    ((round > 0)) || mode=stall victim=creator
    launch 3 "$churn" $mode "$pids" &>/dev/null &
    job=$!
    await $victim || fail "round $round begins" || done_testing
    for file in "${stale[@]}"; do [[ ! -e $file ]] || ((++outlived)); done
    sleep "0.0$((RANDOM % 90 + 10))"
    kill -9 "$(<"$pids/$victim")" || ((++hung))
    wait $job
    (($? != 124)) || ((++hung))
    mapfile -t stale < <(files)
    ((left += ${#stale[@]}))
    ((round > 0)) || is "a kill in mid-creation leaves a file" $left 1
done
diag "$rounds kills left $left files for the next start"
is "every killed job ends" $hung 0
ok "the next job runs" launch 2 "$churn"
is "no segment outlives the next start" "$outlived $(files)" "0 "

# interrupted MODE NAME: run the job on a terminal, and type Ctrl-C once process NAME has begun.
interrupted() (
    rm -f "$pids"/*
    awaited=$2
    # shellcheck disable=SC2317
    limited() {
        SHELL=$BASH timeout -k 5 "$LAUNCH_TIMEOUT" script -qec "exec $(printf '%q ' "$@")" /dev/null \
            < <(await "$awaited" && printf '\3')
    }
    launch 3 "$churn" "$1" "$pids"
)

# ended NAME FILES: the last job saw Ctrl-C, ended in time with all its ranks, and left that many files.
ended() {
    is "$1" "$(grep -cm1 '\^C' <<<"$out") $((status == 124)) [$(survivors)] $(files | wc -l)" "1 0 [] $2"
}

run interrupted wait 0
ended "Ctrl-C ends a job that has a map, and leaves no file" 0
run interrupted stall creator
ended "Ctrl-C in mid-creation ends the job, and leaves a file" 1
ok "the next job runs" launch 2 "$churn"
is "... and removes that file" "$(files)" ""
done_testing
