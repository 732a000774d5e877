/* Data goes down the tree. Another root only turns edges round. */
#include "coll/node/algorithms.h"
#include "coll/node/broadcast.h"

static bool is_upstream(const struct bm_rings *rings, int rank)
{
    return rank == ((const struct bm_node *) rings)->upstream;
}

void bm_tree_bcast(struct bm_node *node, const struct bm_task *task)
{
    struct bm_rings *rings = &node->rings;
    node->upstream = node->ways->toward[task->root];
    rings->skips = is_upstream;
    bm_broadcast(node, task, node->upstream, bm_has_followers(rings, task->root), BM_TO_NEIGHBOURS);
    rings->skips = NULL;
}
