#include "coll/network/algorithms.h"
#include "coll/node/algorithms.h"

void bm_inside(const struct bm_job *job, enum bm_collective stage, struct bm_task task)
{
    struct bm_node *node = &job->state->node;
    task.flow = bm_collectives[stage].flow;
    if (node->rings.size == 1) {
        if (stage == BM_BCAST)
            bm_flat_bcast(node, &task);
        else if (stage != BM_EXSCAN)
            bm_deliver(node, task.out, task.in, task.bytes, 0);
        return;
    }
    bm_algorithm_fn *algorithm = bm_node_algorithms[stage][job->inside];
    if (!algorithm) {
        /* Only the root of a broadcast may know its size. */
        struct bm_comm_traits traits = job->state->members->traits;
        traits.nodes = 1;
        const struct bm_rule *rule =
            bm_select(NULL, stage, stage == BM_BCAST ? 0 : task.bytes, &traits, NULL);
        algorithm = bm_node_algorithms[stage][rule->algorithm];
    }
    algorithm(node, &task);
}
