#!/bin/bash
# Test Open MPI's monitoring files as the traffic of `bindmap order`: imitated files, and those that
# the real Open MPI writes.
# shellcheck source=test/order/common.sh
. "$(dirname "$0")/common.sh"

# Print the job's size and the bytes between nodes, before and after, for the order in $out.
figures() { jq -r '"\(.ranks | length) \(.between_nodes.before) \(.between_nodes.after)"' <<<"$out"; }

# imitated RANK SIZE: print a rank's file. Ranks 0-3 send 1,000 bytes to the rank two away.
imitated() {
    echo '# POINT TO POINT'
    (($1 > 3)) || printf 'E\t%d\t%d\t1000 bytes\t1 msgs sent\t0,1,0\n' "$1" $(($1 ^ 2))
    printf 'I\t%d\t1\t7 bytes\t1 msgs sent\n# OSC\n# COLLECTIVES\n' "$1"
    printf 'C\t%d\t1\t9 bytes\t1 msgs sent\n' "$1"
    printf 'D\tMPI_COMM_WORLD\tprocs: %s\n' "$(seq -s, 0 $(($2 - 1)))"
    printf '%s\t%d\t5 bytes\t1 msgs sent\n' O2A "$1" A2O "$1" A2A "$1"
}

for rank in {0..4}; do imitated "$rank" 5 >"job.$rank.prof"; done
if $HAVE_SCOTCH; then
    run "$bindmap" order --traffic job.*.prof --ranks-per-node 2 --json
    is "a file for each rank, of which only the lines E count" "$(figures)" "5 4000 0"
    run "$bindmap" order --json --ranks-per-node 2 --traffic - < <(sed 's/$/\r/' job.*.prof)
    is "the files joined, with CRLF" "$(figures)" "5 4000 0"
else
    skip "the files of five ranks" "their traffic is no grid, and this build has no Scotch"
fi
run "$bindmap" order --json --ranks-per-node 2 --traffic=<(grep -h ^E job.[01].prof) job.[2-4].prof \
    -n 6
like "bare lines E, and --ranks" "$(figures)" "^6 4000 0"
run "$bindmap" order --json --ranks-per-node 2 \
    --traffic <(imitated 0 3000 && seq 2999 | sed 's/.*/A2A & 0 bytes/')
like "a communicator's line can be long" "$(figures)" "^3000 1000 "

traffic=(order --ranks-per-node 2 --traffic)
refuses "one rank's file alone" "5 ranks, but the file of rank 1 is missing" "${traffic[@]}" \
    job.0.prof
refuses "a file that was cut short" "line 2: .* is not a line of Open MPI's" "${traffic[@]}" \
    <(head -c 25 job.0.prof)
refuses "a damaged first line is no title" "line 1: .* is not a line of Open MPI's" "${traffic[@]}" \
    <(grep -h ^E job.*.prof | sed 1s/0/x/)
refuses "a separator for thousands" "line 2: .* is not a line of Open MPI's" "${traffic[@]}" \
    <(sed s/1000/1,000/ job.0.prof)
refuses "too many bytes" "limit of 1 EiB" "${traffic[@]}" <(echo "E 0 1 9$(seq -s '' 20) bytes")
refuses "a rank past --ranks" "rank 4 is past the job's 4 ranks" "${traffic[@]}" job.*.prof -n 4
refuses "only collectives" "run with pml_monitoring_enable 1" "${traffic[@]}" \
    <(grep -hv ^E job.*.prof)
refuses "--traffic for each file" "give it once" "${traffic[@]}" <(echo 0 1 5) --traffic <(echo 2 3 5)
refuses "a file that does not follow --traffic" "unexpected argument 'job.1.prof'" order \
    --traffic job.0.prof --json job.1.prof

[[ $MPI_NAME == openmpi ]] || done_testing
# In a 2x4 grid, 4 pairs of neighbours lie between the rows, and 2 between the halves. Each pair
# exchanges 2 messages of 800 bytes in each of the 3 steps.
LAUNCH_OPTIONS="--mca pml ob1,monitoring --mca pml_monitoring_enable 2
    --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename real"
LAUNCH_OPTIONS=$(xargs <<<"$LAUNCH_OPTIONS")
run launch 8 "$builddir/test/order/job_grid" 3 800 0 2 4
run "$bindmap" order --traffic real.*.prof --ranks-per-node 4 --json
is "the files of the real Open MPI" "$(figures)" "8 $((4 * 2 * 800 * 3)) $((2 * 2 * 800 * 3))"
done_testing
