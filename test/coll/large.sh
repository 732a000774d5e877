#!/bin/bash
# More than 2 GiB in a call, 64 ranks on a node, and rings on an emulated machine with two NUMA nodes.
# shellcheck source=test/coll/common.sh
. "$(dirname "$0")/common.sh"

if [[ -z $SANITIZER_FLAGS ]]; then
    cases launch 2 "$arguments" huge
else
    skip "huge" "too slow with sanitizers"
fi
if [[ ${BINDMAP_TEST_LONG:-} == 1 || -z $SANITIZER_FLAGS ]]; then
    cases launch 64 "$life" soak
fi
if [[ $MPI_NAME == mpich && -z $SANITIZER_FLAGS ]] && need_program qemu-system-x86_64; then
    LAUNCH_TIMEOUT=200 run limited "$tools/bigbox" 2x1x1 "$MPIEXEC" -n 2 --bind-to core "$life" near_rings
    like "a rank's ring lies in its own NUMA node" "$status $out" "^0 .*near_rings"
fi
done_testing
