#!/bin/bash
# Legal programs that rely on how the MPIs behave still work under bindmap.
#
#   habits.sh [WHERE HABIT...]
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

if (($#)); then
    cases "$1" programs/job_habits 1 "${@:2}"
    done_testing
fi

cases 2 programs/job_habits 100 busy_helper probe_after_barrier unused_buffer_is_input \
    root_runs_ahead leaves_run_ahead
cases 3 programs/job_habits 75 small_stack handler_is_kept idup ahead_of_set_up ahead_of_free \
    steady_results churn any_leaf_runs_ahead
cases 0,0,1,1 programs/job_habits 75 small_stack idup ahead_of_set_up ahead_of_free \
    steady_results any_leaf_runs_ahead

with tree run launch 4 "$programs/job_refresh"
check "a library call after bindmap_refresh uses the new masks" 1
done_testing
