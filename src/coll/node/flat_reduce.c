/* Reductions in rank order, by ranks that read every other. They suit few ranks. */
#include "coll/node/algorithms.h"

/* Reduce the pieces of the first count ranks. */
static inline void fold_posts(struct bm_node *node, const struct bm_task *task, uint64_t step,
                              size_t at, size_t size, int count)
{
    struct bm_rings *rings = &node->rings;
    struct bm_fold fold = {task->reducer, size, count, NULL};
    bool streams = size > BM_SHORT && task->bytes >= node->stream_from && task->in != task->out;
    for (int rank = 0; rank < count; rank++)
        bm_fold_in(node, &fold,
                   rank == rings->rank ? task->in + at : bm_ring_read(rings, rank, step, size),
                   streams ? node->scratch : task->out + at);
    if (streams || count == 1)
        bm_deliver(node, task->out + at, fold.so_far, size, task->bytes);
}

static inline void reduce(struct bm_node *node, const struct bm_task *task)
{
    struct bm_rings *rings = &node->rings;
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(rings);
        if (rings->rank == task->root)
            fold_posts(node, task, step, at, size, rings->size);
        else
            bm_post(node, step, task->in + at, size, task->root);
        bm_ring_finish(rings, step);
    }
}
BM_ALGORITHM(bm_flat_reduce, reduce)

static inline void allreduce(struct bm_node *node, const struct bm_task *task)
{
    size_t piece = bm_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(&node->rings);
        bm_post(node, step, task->in + at, size, BM_TO_ALL);
        fold_posts(node, task, step, at, size, node->rings.size);
        bm_ring_finish(&node->rings, step);
    }
}
BM_ALGORITHM(bm_flat_allreduce, allreduce)

void bm_flat_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    for (int root = 0; root < node->rings.size; root++) {
        struct bm_part part = bm_part_of(task, node->ins, task->in, root);
        bm_flat_reduce(node, &(struct bm_task){part.data, task->out, part.bytes, .root = root,
                                               .reducer = task->reducer});
    }
}

static bool is_lower(const struct bm_rings *rings, int rank)
{
    return rank < rings->rank;
}

static inline void scan(struct bm_node *node, const struct bm_task *task)
{
    struct bm_rings *rings = &node->rings;
    int rank = rings->rank, last = rings->size - 1, count = rank + (task->flow == BM_FLOW_UPWARD);
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    rings->skips = is_lower;
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(rings);
        if (rank < last)
            bm_post(node, step, task->in + at, size, rank + 1 == last ? last : BM_TO_ALL);
        if (count > 0)
            fold_posts(node, task, step, at, size, count);
        bm_ring_finish(rings, step);
    }
    rings->skips = NULL;
}
BM_ALGORITHM(bm_flat_scan, scan)
