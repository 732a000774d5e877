/* Each reader takes the data straight from the rank that has it. */
#include "coll/algorithms.h"

static inline void transfer(struct bm_node *node, const struct bm_task *task, const char *in,
                            int source, int readers)
{
    struct bm_ring *ring = &node->ring;
    size_t bytes = task->bytes, piece = bm_pipeline_piece(bytes, 1);
    for (size_t at = 0; at < bytes; at += piece) {
        size_t size = bm_min(piece, bytes - at);
        uint64_t step = bm_ring_begin(ring);
        if (ring->rank == source)
            bm_post(node, step, in + at, size, readers);
        else if (readers == BM_TO_ALL || readers == ring->rank)
            bm_deliver(node, task->out + at, bm_ring_read(ring, source, step, size), size, bytes);
        bm_ring_finish(ring, step);
    }
}

static inline void bcast(struct bm_node *node, const struct bm_task *task)
{
    transfer(node, task, task->out, task->root, BM_TO_ALL);
}
BM_ALGORITHM(bm_flat_bcast, bcast)

void bm_flat_hand_over(struct bm_node *node, const struct bm_task *task, int source)
{
    transfer(node, task, task->in, source, task->root);
}
