/* The tree broadcast: each rank reads a chunk from its neighbour on the side of the root, and posts
 * it once for its other neighbours. All roots use the same tree, and only the direction of some
 * edges changes. */
#include "coll/node/algorithms.h"
#include "coll/node/broadcast.h"

static bool is_upstream(const struct bm_queues *queues, int rank)
{
    return rank == ((const struct bm_node *) queues)->upstream;
}

void bm_tree_bcast(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    node->upstream = node->routing->next_hop[task->root];
    queues->skips_reader = is_upstream;
    bm_broadcast(node, task, node->upstream, bm_has_children(queues, task->root), BM_TO_NEIGHBOURS);
    queues->skips_reader = NULL;
}
