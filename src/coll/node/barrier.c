/* The barriers inside a node, which are made of posts without data.
 *
 * In the flat barrier, every rank posts, and waits for the post of every other rank. In the tree
 * barrier, a rank waits for its children and then posts for its parent. Once rank 0, the top of the
 * tree, has heard from all of its children, an empty broadcast releases the ranks. */
#include "coll/node/algorithms.h"

void bm_flat_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    bm_post(node, step, NULL, 0, BM_TO_ALL);
    for (int rank = 0; rank < queues->size; rank++)
        if (rank != queues->rank)
            bm_queue_read(queues, rank, step, 0);
    bm_queue_finish(queues, step);
}

void bm_tree_arrive(struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    for (int i = 0; i < queues->neighbour_count; i++)
        if (queues->neighbours[i] > queues->rank)
            bm_queue_read(queues, queues->neighbours[i], step, 0);
    if (queues->rank != 0)
        bm_post(node, step, NULL, 0, node->routing->next_hop[0]);
    bm_queue_finish(queues, step);
}

void bm_tree_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    bm_tree_arrive(node);
    bm_tree_bcast(node, &(struct bm_task){0});
}
