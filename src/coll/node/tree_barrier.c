/* Ranks arrive up the tree, and are released down it. */
#include "coll/algorithms.h"

void bm_tree_arrive(struct bm_node *node)
{
    struct bm_ring *ring = &node->ring;
    uint64_t step = bm_ring_begin(ring);
    for (int i = 0; i < ring->neighbour_count; i++)
        if (node->circle[i] > ring->rank)
            bm_ring_read(ring, node->circle[i], step, 0);
    if (ring->rank != 0)
        bm_signal(node, step, node->toward[0]);
    bm_ring_finish(ring, step);
}

void bm_tree_release(struct bm_node *node)
{
    struct bm_ring *ring = &node->ring;
    uint64_t step = bm_ring_begin(ring);
    if (ring->rank != 0)
        bm_ring_read(ring, node->toward[0], step, 0);
    if (bm_has_followers(ring, 0))
        bm_signal(node, step, BM_TO_NEIGHBOURS);
    bm_ring_finish(ring, step);
}

void bm_tree_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    bm_tree_arrive(node);
    bm_tree_release(node);
}
