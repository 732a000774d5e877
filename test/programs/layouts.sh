#!/bin/bash
# Random calls, habits, mistakes and generated programs on more machines and layouts of hosts, with
# each algorithm forced. BINDMAP_TEST_LONG=1 tries every algorithm on every layout, with more calls.
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

inside=(flat tree slices) between=(doubling binary ring bundles)
turn=0

# in_turn WHERE ALGORITHM...: make random calls with one of the algorithms, a different one each
# time. With BINDMAP_TEST_LONG=1, use all of them.
in_turn() {
    local algorithms=("${@:2}") algorithm
    if [[ ${BINDMAP_TEST_LONG:-} == 1 ]]; then
        for algorithm in built-in "${algorithms[@]}"; do
            random_calls "$1" "$algorithm" 8 $((++turn)) 3000000
        done
    else
        algorithm=${algorithms[turn++ % ${#algorithms[@]}]}
        random_calls "$1" "$algorithm" 4 "$turn" 1000000
    fi
}

AVOID_MPI_BUGS=1 under 1 programs/job_random 4
check "a job of one rank is left to the MPI" "$(served total) == 0 && $(passed total) > 0"

in_turn 5 "${inside[@]}"
in_turn 17 "${inside[@]}"
two_sockets in_turn 8 "${inside[@]}"
BINDMAP_TOPOLOGY="pack:2 l3:2 core:4 pu:1" BINDMAP_CPUS=0-15:3-4:7-8:9:0:10:0-15 in_turn 7 "${inside[@]}"

in_turn 0,1,2,3,4,0,1 "${between[@]}"
in_turn 0,0,0,1,2,2 "${between[@]}"
two_sockets in_turn 0,0,1,1,2,2 "${between[@]}"
in_turn 0,0,1,2,3,4 "${between[@]}"
two_sockets in_turn 0,0,0,0,1,1,1 "${inside[@]}"
# From ten nodes on, the bundles of a gather or a scatter pass through a node on their way.
random_calls 0,0,1,2,3,4,5,6,7,8,9,10 bundles 2 5 100000
# With six ranks on a host, its tree has a rank between the leader and a leaf.
two_sockets random_calls 0,0,0,0,0,0,1,1,1,2 bundles 2 7 400000

cases 0,0,1,1 programs/job_habits 100 root_runs_ahead leaves_run_ahead
two_sockets with tree cases 5 programs/job_habits 100 root_runs_ahead leaves_run_ahead
two_sockets with tree cases 5 programs/job_mistakes 95 short_data long_data different_calls \
    different_roots
ROUNDS=3 cases 0,0,1,1 programs/job_mistakes 90 different_calls different_roots different_counts \
    refused_on_one
cases 0,0,1,2 programs/job_mistakes - freed_after_error
two_sockets with tree generated 5 101 20
generated 0,1,2,0,1 121 20
done_testing
