/* The flat barrier: every rank makes an empty post, and waits for the post of every other rank. */
#include "coll/node/algorithms.h"

void bm_flat_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    bm_signal(node, step, BM_TO_ALL);
    for (int rank = 0; rank < queues->size; rank++)
        if (rank != queues->rank)
            bm_queue_read(queues, rank, step, 0);
    bm_queue_finish(queues, step);
}
