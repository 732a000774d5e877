#!/bin/bash
# Faulty programs get the MPI's own result or an error, and never stale bytes or a hang.
#
#   [ROUNDS=20] [FIRST=0] mistakes.sh [WHERE MISTAKE...]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

if (($#)); then
    cases "$1" programs/job_mistakes 1 "${@:2}"
    done_testing
fi

cases 3 programs/job_mistakes 95 short_data long_data different_calls different_roots \
    different_counts
ROUNDS=16 cases 3 programs/job_mistakes 50 refused_on_all refused_on_one same_buffers
ROUNDS=10 cases 0,1,0,1 programs/job_mistakes 90 short_data long_data
BINDMAP_REPRODUCIBLE=1 cases 5 programs/job_mistakes - different_sums
[[ $MPI_NAME != mpich ]] || cases 3 programs/job_mistakes - null_buffer

under 2 programs/job_mistakes fatal_long_bcast
# Open MPI can lose its message, but exits with the error's class.
like "a long bcast ends the job" "$status $err" "^15 |^[1-9].*([Tt]runcat|TRUNCATE)"
under 2 programs/job_mistakes fatal_different_calls
like "different calls end the job with a line that names both" "$status $err" \
    "^[1-9].*bindmap: ranks disagree: rank 0 called MPI_Allreduce.*, but rank 1 called MPI_Barrier"
done_testing
