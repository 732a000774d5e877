#!/bin/bash
# Random calls of every collective give the same results as the MPI, and are served.
#
#   random.sh [WHERE ALGORITHM ROUNDS [SEED [MOST_BYTES [MPI_NAME]]]]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

if (($#)); then
    random_calls "$@"
else
    random_calls 2 built-in 16
    random_calls 3 slices 6 2 1000000
    two_sockets random_calls 7 tree 4 3 300000
    random_calls 0,1,0,2,1 built-in 4 4 1000000
fi
done_testing
