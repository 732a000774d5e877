/* Data goes down the tree. Another root only turns edges round. */
#include "coll/algorithms.h"

void bm_tree_bcast(struct bm_node *node, const struct bm_task *task)
{
    struct bm_ring *ring = &node->ring;
    int source = node->toward[task->root];
    size_t piece = bm_pipeline_piece(task->bytes, 1);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(ring);
        const char *data =
            source == ring->rank ? task->out + at : bm_ring_read(ring, source, step, size);
        if (bm_has_followers(ring, task->root))
            bm_post(node, step, data, size, BM_TO_NEIGHBOURS);
        bm_deliver(node, task->out + at, data, size, task->bytes);
        bm_ring_finish(ring, step);
    }
}
