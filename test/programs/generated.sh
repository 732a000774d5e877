#!/bin/bash
# Randomly generated MPI programs get the right results, on the MPI alone and under bindmap.
#
#   generated.sh [WHERE FIRST_SEED SEEDS]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

if (($#)); then
    generated "$@"
else
    ok "on the MPI alone" launch 3 "$programs/job_generated" 1 5
    generated 3 1 20
    generated 0,1,1,0 21 10
fi
done_testing
