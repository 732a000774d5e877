/* Every rank waits for every other. */
#include "coll/algorithms.h"

void bm_flat_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    struct bm_ring *ring = &node->ring;
    uint64_t step = bm_ring_begin(ring);
    bm_signal(node, step, BM_TO_ALL);
    for (int rank = 0; rank < ring->size; rank++)
        if (rank != ring->rank)
            bm_ring_read(ring, rank, step, 0);
    bm_ring_finish(ring, step);
}
