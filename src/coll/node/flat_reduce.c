/* The flat reductions and scans, which combine in rank order and suit few ranks.
 *
 * In each step, the ranks post one chunk of their input. Every rank that needs a result reads the
 * chunks and combines them itself: the root in a reduce, and all ranks in an allreduce. In a scan,
 * each rank reads those of the lower ranks. A reduce-scatter is one reduce to each rank in turn. */
#include "coll/node/algorithms.h"

/* Combine this step's chunks of ranks 0 to count - 1 into the result at offset at. A result that is
 * too large for the cache is computed in the scratch space, and then copied past the cache. */
static inline void reduce_posts(struct bm_node *node, const struct bm_task *task, uint64_t step,
                                size_t at, size_t size, int count)
{
    struct bm_queues *queues = &node->queues;
    struct bm_running_reduction reduction = {task->reducer, size, count, NULL};
    bool bypasses_cache =
        size > BM_SHORT_POST && task->bytes >= node->stream_from && task->in != task->out;
    for (int rank = 0; rank < count; rank++)
        bm_reduce_operand(node, &reduction,
                          rank == queues->rank ? task->in + at
                                               : bm_queue_read(queues, rank, step, size),
                          bypasses_cache ? node->scratch : task->out + at);
    if (bypasses_cache || count == 1)
        bm_copy_to_result(node, task->out + at, reduction.so_far, size, task->bytes);
}

static inline void reduce(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    size_t chunk = bm_one_way_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (queues->rank == task->root)
            reduce_posts(node, task, step, at, size, queues->size);
        else
            bm_post(node, step, task->in + at, size, task->root);
        bm_queue_finish(queues, step);
    }
}
BM_DEFINE_ALGORITHM(bm_flat_reduce, reduce)

static inline void allreduce(struct bm_node *node, const struct bm_task *task)
{
    size_t chunk = bm_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(&node->queues);
        bm_post(node, step, task->in + at, size, BM_TO_ALL);
        reduce_posts(node, task, step, at, size, node->queues.size);
        bm_queue_finish(&node->queues, step);
    }
}
BM_DEFINE_ALGORITHM(bm_flat_allreduce, allreduce)

void bm_flat_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    for (int root = 0; root < node->queues.size; root++) {
        struct bm_rank_block block = bm_rank_block_of(task, node->ins, task->in, root);
        bm_flat_reduce(node, &(struct bm_task){block.data, task->out, block.bytes, .root = root,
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
    size_t chunk = bm_one_way_chunk_size(task->bytes, task->reducer->unit);
    queues->skips_reader = is_lower;
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (rank < last)
            bm_post(node, step, task->in + at, size, rank + 1 == last ? last : BM_TO_ALL);
        if (count > 0)
            reduce_posts(node, task, step, at, size, count);
        bm_queue_finish(queues, step);
    }
    queues->skips_reader = NULL;
}
BM_DEFINE_ALGORITHM(bm_flat_scan, scan)
