/* Reductions in rank order, by ranks that read every other. They suit few ranks. */
#include "coll/algorithms.h"

static inline void fold_posts(struct bm_node *node, const struct bm_task *task, uint64_t step,
                              size_t at, size_t size)
{
    struct bm_ring *ring = &node->ring;
    struct bm_fold fold = {task->reducer, size, ring->size, NULL};
    bool streams = size > BM_SHORT && task->bytes >= node->stream_from && task->in != task->out;
    for (int rank = 0; rank < ring->size; rank++)
        bm_fold_in(node, &fold,
                   rank == ring->rank ? task->in + at : bm_ring_read(ring, rank, step, size),
                   streams ? node->scratch : task->out + at);
    if (streams)
        node->kernels->stream(task->out + at, node->scratch, size);
}

static inline void reduce(struct bm_node *node, const struct bm_task *task)
{
    struct bm_ring *ring = &node->ring;
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(ring);
        if (ring->rank == task->root)
            fold_posts(node, task, step, at, size);
        else
            bm_post(node, step, task->in + at, size, task->root);
        bm_ring_finish(ring, step);
    }
}
BM_ALGORITHM(bm_flat_reduce, reduce)

static inline void allreduce(struct bm_node *node, const struct bm_task *task)
{
    size_t piece = bm_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(&node->ring);
        bm_post(node, step, task->in + at, size, BM_TO_ALL);
        fold_posts(node, task, step, at, size);
        bm_ring_finish(&node->ring, step);
    }
}
BM_ALGORITHM(bm_flat_allreduce, allreduce)

/* In place, a result overwrites block 0, which has been used by then. */
void bm_flat_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    struct bm_task part = *task;
    for (part.root = 0; part.root < node->ring.size; part.root++, part.in += task->bytes)
        bm_flat_reduce(node, &part);
}
