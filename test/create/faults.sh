#!/bin/bash
# Failing calls and killed ranks: nobody hangs, and nothing is left.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
jobs=$builddir/test/create
export BINDMAP_SHM_DIR=$scratch/shm
mkdir "$BINDMAP_SHM_DIR" "$scratch/pids"
both='^0 [1-9][0-9]+ errors, [1-9][0-9]* fall-backs$'

run launch 4 "$jobs/job_faults"
like "each call fails in turn, on one host" "$status $out" "$both"
is "no file is left" "$(ls -A "$BINDMAP_SHM_DIR")" ""
if need_root; then
    LAUNCH_TIMEOUT=120 run launch_on 0,0,1,1 env -u BINDMAP_SHM_DIR "$jobs/job_faults"
    like "each call fails in turn, on two hosts" "$status $out" "$both"
fi

# Each start must clear what the kill before it left.
RANDOM=7
rounds=4 hung=0 left=0 outlived=0 stale=()
[[ -z ${BINDMAP_TEST_LONG:-} ]] || rounds=100
for ((round = 0; round < rounds; round++)); do
    rm -f "$scratch"/pids/*
    LAUNCH_TIMEOUT=30 launch 3 "$jobs/job_churn" "$scratch/pids" &>/dev/null &
    job=$!
    victim=$scratch/pids/$((round % 2 ? 1 + RANDOM % 2 : 0))
    until [[ -s $victim ]] || ! kill -0 $job 2>/dev/null; do sleep 0.01; done
    for file in "${stale[@]}"; do [[ ! -e $file ]] || ((++outlived)); done
    sleep "0.0$((RANDOM % 90 + 10))"
    kill -9 "$(<"$victim")" || ((++hung))
    wait $job
    (($? != 124)) || ((++hung))
    mapfile -t stale < <(find "$BINDMAP_SHM_DIR" -type f)
    ((left += ${#stale[@]}))
done
diag "$rounds kills left $left files for the next start"
is "every killed job ends" $hung 0
ok "the next job runs" launch 2 "$jobs/job_churn"
is "no segment outlives the next start" "$outlived $(ls -A "$BINDMAP_SHM_DIR")" "0 "
done_testing
