#!/bin/bash
# More than 2 GiB in a call, and 64 ranks on a node.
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
done_testing
