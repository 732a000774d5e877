/* The flat allgather: every rank posts its block for all, one chunk in each step, and reads the
 * blocks of all others.
 *
 * A rank copies its own chunk after it has posted and before it reads, while the other ranks' posts
 * are on their way. */
#include "coll/node/algorithms.h"

static inline void allgather(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    size_t total = task->bytes * (size_t) queues->size;
    size_t own = bm_rank_block_of(task, node->outs, task->out, queues->rank).bytes;
    for (size_t at = 0; at < task->bytes; at += BM_CHUNK) {
        uint64_t step = bm_queue_begin(queues);
        if (at < own)
            bm_post(node, step, task->in + at, bm_min(BM_CHUNK, own - at), BM_TO_ALL);
        /* Each rank starts with itself, so that they do not all read the same queue at once. */
        for (int i = 0, rank = queues->rank; i < queues->size; i++) {
            struct bm_rank_block block = bm_rank_block_of(task, node->outs, task->out, rank);
            size_t size = bm_bytes_within(block.bytes, at, BM_CHUNK);
            if (size > 0)
                bm_copy_to_result(node, block.data + at,
                                  i == 0 ? task->in + at : bm_queue_read(queues, rank, step, size),
                                  size, total);
            rank = rank + 1 < queues->size ? rank + 1 : 0;
        }
        bm_queue_finish(queues, step);
    }
}
BM_DEFINE_ALGORITHM(bm_flat_allgather, allgather)
