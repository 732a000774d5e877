/* Reductions in rank order, by ranks that read every other. They suit few ranks. */
#include "coll/node/algorithms.h"

/* Reduce the chunks of the first count ranks. */
static inline void fold_posts(struct bm_node *node, const struct bm_task *task, uint64_t step,
                              size_t at, size_t size, int count)
{
    struct bm_queues *queues = &node->queues;
    struct bm_running_reduction fold = {task->reducer, size, count, NULL};
    bool streams = size > BM_SHORT && task->bytes >= node->stream_from && task->in != task->out;
    for (int rank = 0; rank < count; rank++)
        bm_reduce_operand(node, &fold,
                          rank == queues->rank ? task->in + at
                                               : bm_queue_read(queues, rank, step, size),
                          streams ? node->scratch : task->out + at);
    if (streams || count == 1)
        bm_deliver(node, task->out + at, fold.so_far, size, task->bytes);
}

static inline void reduce(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    size_t chunk = bm_pipeline_chunk(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (queues->rank == task->root)
            fold_posts(node, task, step, at, size, queues->size);
        else
            bm_post(node, step, task->in + at, size, task->root);
        bm_queue_finish(queues, step);
    }
}
BM_ALGORITHM(bm_flat_reduce, reduce)

static inline void allreduce(struct bm_node *node, const struct bm_task *task)
{
    size_t chunk = bm_chunk(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(&node->queues);
        bm_post(node, step, task->in + at, size, BM_TO_ALL);
        fold_posts(node, task, step, at, size, node->queues.size);
        bm_queue_finish(&node->queues, step);
    }
}
BM_ALGORITHM(bm_flat_allreduce, allreduce)

void bm_flat_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    for (int root = 0; root < node->queues.size; root++) {
        struct bm_part part = bm_part_of(task, node->ins, task->in, root);
        bm_flat_reduce(node, &(struct bm_task){part.data, task->out, part.bytes, .root = root,
                                               .reducer = task->reducer});
    }
}

static bool is_lower(const struct bm_queues *queues, int rank)
{
    return rank < queues->rank;
}

static inline void scan(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    int rank = queues->rank, last = queues->size - 1, count = rank + (task->flow == BM_FLOW_UPWARD);
    size_t chunk = bm_pipeline_chunk(task->bytes, task->reducer->unit);
    queues->skips = is_lower;
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (rank < last)
            bm_post(node, step, task->in + at, size, rank + 1 == last ? last : BM_TO_ALL);
        if (count > 0)
            fold_posts(node, task, step, at, size, count);
        bm_queue_finish(queues, step);
    }
    queues->skips = NULL;
}
BM_ALGORITHM(bm_flat_scan, scan)
