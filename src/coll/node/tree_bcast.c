/* Data goes down the tree. Another root only turns edges round. */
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
