#!/bin/bash
# Random calls with every algorithm give the host MPI's results, and are served.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

job=$builddir/test/coll/job_random
scale=$((${BINDMAP_TEST_LONG:-0} ? 20 : 1))
algorithms=16 # on one node, over all collectives

# one_node RANKS ROUNDS [NOTE]
one_node() {
    run launch "$1" "$job" $(($2 * scale))
    is "$1 ranks${3:+ $3}" "$status $out" "0 $(($1 > 1 ? $2 * scale * algorithms : 0))"
}

one_node 1 1
one_node 2 150
one_node 3 60
one_node 5 30
one_node 8 20
one_node 17 8

export BINDMAP_TOPOLOGY="pack:2 l3:2 core:4 pu:1"
BINDMAP_CPUS=0:8:4:12:1:9:5:13 one_node 8 20 "dealt over two sockets"
BINDMAP_CPUS=0-15:3-4:7-8:9:0:10:0-15 one_node 7 20 "of which some span or are unbound"
unset BINDMAP_TOPOLOGY

if need_root; then
    for layout in 0,0,1,1 0,1,2,0,1,2 0,0,0,1,2,2 0,1,1,0,2,1,0; do
        run launch_on $layout "$job" $((20 * scale))
        like "on hosts $layout" "$status $out" "^0 [1-9][0-9]{2,}$"
    done
fi
done_testing
