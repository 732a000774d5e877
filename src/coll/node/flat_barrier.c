/* Every rank waits for every other. */
#include "coll/node/algorithms.h"

void bm_flat_barrier(struct bm_node *node, const struct bm_task *task)
{
    (void) task;
    struct bm_rings *rings = &node->rings;
    uint64_t step = bm_ring_begin(rings);
    bm_signal(node, step, BM_TO_ALL);
    for (int rank = 0; rank < rings->size; rank++)
        if (rank != rings->rank)
            bm_ring_read(rings, rank, step, 0);
    bm_ring_finish(rings, step);
}
