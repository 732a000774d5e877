/* The tree barrier. A rank waits for its children and then signals its parent. Once rank 0, the top
 * of the tree, has heard from all of its children, a signal passes back down and releases the
 * ranks. */
#include "coll/node/algorithms.h"

void bm_tree_arrive(struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    for (int i = 0; i < queues->neighbour_count; i++)
        if (queues->neighbours[i] > queues->rank)
            bm_queue_read(queues, queues->neighbours[i], step, 0);
    if (queues->rank != 0)
        bm_signal(node, step, node->routing->next_hop[0]);
    bm_queue_finish(queues, step);
}

void bm_tree_release(struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    if (queues->rank != 0)
        bm_queue_read(queues, node->routing->next_hop[0], step, 0);
    if (queues->size > 1 && bm_has_children(queues, 0))
        bm_signal(node, step, BM_TO_NEIGHBOURS);
    bm_queue_finish(queues, step);
}

void bm_tree_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    bm_tree_arrive(node);
    bm_tree_release(node);
}
