/* The flat broadcast: the root posts each chunk once, and all other ranks read it from the root's
 * queue. bm_flat_forward does the same for a single reader. */
#include "coll/node/algorithms.h"
#include "coll/node/broadcast.h"

void bm_flat_bcast(struct bm_node *node, const struct bm_task *task)
{
    bm_broadcast(node, task, task->root, node->queues.rank == task->root && node->queues.size > 1,
                 BM_TO_ALL);
}

void bm_flat_forward(struct bm_node *node, const struct bm_task *task, int source)
{
    struct bm_queues *queues = &node->queues;
    size_t bytes = task->bytes, chunk = bm_chunk_size(bytes, 1);
    for (size_t at = 0; at < bytes; at += chunk) {
        size_t size = bm_min(chunk, bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (queues->rank == task->root)
            bm_copy_to_result(node, task->out + at,
                              source == task->root ? task->in + at
                                                   : bm_queue_read(queues, source, step, size),
                              size, 0);
        else if (queues->rank == source)
            bm_post(node, step, task->in + at, size, task->root);
        bm_queue_finish(queues, step);
    }
}
