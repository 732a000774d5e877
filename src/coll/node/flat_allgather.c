/* Every rank posts its block for all. It copies its own after it has posted and before it reads,
 * while the posts are on their way. */
#include "coll/node/algorithms.h"

static inline void allgather(struct bm_node *node, const struct bm_task *task)
{
    struct bm_rings *rings = &node->rings;
    size_t total = task->bytes * (size_t) rings->size;
    size_t own = bm_part_of(task, node->outs, task->out, rings->rank).bytes;
    for (size_t at = 0; at < task->bytes; at += BM_PIECE) {
        uint64_t step = bm_ring_begin(rings);
        if (at < own)
            bm_post(node, step, task->in + at, bm_min(BM_PIECE, own - at), BM_TO_ALL);
        /* Each starts at itself, so that the ranks do not all pull at one ring. */
        for (int i = 0, rank = rings->rank; i < rings->size; i++) {
            struct bm_part part = bm_part_of(task, node->outs, task->out, rank);
            size_t size = bm_within(part.bytes, at, BM_PIECE);
            if (size > 0)
                bm_deliver(node, part.data + at,
                           i == 0 ? task->in + at : bm_ring_read(rings, rank, step, size), size,
                           total);
            rank = rank + 1 < rings->size ? rank + 1 : 0;
        }
        bm_ring_finish(rings, step);
    }
}
BM_ALGORITHM(bm_flat_allgather, allgather)
