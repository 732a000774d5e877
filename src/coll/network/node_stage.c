/* Runs one stage of an algorithm between nodes, such as a reduce or a broadcast, inside a node. */
#include "coll/network/algorithms.h"
#include "coll/node/algorithms.h"

void bm_run_node_stage(struct bm_transport *transport, const struct bm_task *whole,
                       enum bm_collective stage, struct bm_task task)
{
    struct bm_node *node = transport->node;
    task.flow = bm_collectives[stage].flow;
    enum bm_algorithm inside = node->queues.size == 1 ? BM_ALGORITHM_FLAT : whole->inside;
    bm_algorithm_fn *algorithm = bm_node_algorithms[stage][inside];
    if (!algorithm) {
        /* The built-in rules choose, as if this node were the only one. A broadcast is chosen
         * without its size, which perhaps only the root knows. */
        struct bm_comm_traits traits = transport->members->traits;
        traits.nodes = 1;
        algorithm = bm_node_algorithms[stage][bm_select_built_in(
            stage, stage == BM_BCAST ? 0 : task.bytes, &traits)];
    }
    algorithm(node, &task);
}
