#!/bin/bash
# When an allocation or system call fails in the making of a map, no rank hangs and nothing leaks.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
jobs=$builddir/test/create
export BINDMAP_SHM_DIR=$scratch/shm
mkdir "$BINDMAP_SHM_DIR"
both='^0 [1-9][0-9]+ errors, [1-9][0-9]* fall-backs$'

run launch 4 "$jobs/job_faults"
like "each call fails in turn, on one host" "$status $out" "$both"
is "no file is left" "$(ls -A "$BINDMAP_SHM_DIR")" ""
if need_root; then
    LAUNCH_TIMEOUT=120 run launch_on 0,0,1,1 env -u BINDMAP_SHM_DIR "$jobs/job_faults"
    like "each call fails in turn, on two hosts" "$status $out" "$both"
fi
done_testing
