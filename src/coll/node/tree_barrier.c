/* Ranks arrive up the tree, and are released down it. */
#include "coll/node/algorithms.h"

void bm_tree_arrive(struct bm_node *node)
{
    struct bm_rings *rings = &node->rings;
    uint64_t step = bm_ring_begin(rings);
    for (int i = 0; i < rings->neighbour_count; i++)
        if (rings->neighbours[i] > rings->rank)
            bm_ring_read(rings, rings->neighbours[i], step, 0);
    if (rings->rank != 0)
        bm_signal(node, step, node->ways->toward[0]);
    bm_ring_finish(rings, step);
}

void bm_tree_release(struct bm_node *node)
{
    struct bm_rings *rings = &node->rings;
    uint64_t step = bm_ring_begin(rings);
    if (rings->rank != 0)
        bm_ring_read(rings, node->ways->toward[0], step, 0);
    if (rings->size > 1 && bm_has_followers(rings, 0))
        bm_signal(node, step, BM_TO_NEIGHBOURS);
    bm_ring_finish(rings, step);
}

void bm_tree_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    bm_tree_arrive(node);
    bm_tree_release(node);
}
