/* The flat reductions and scans, which combine in rank order and suit few ranks.
 *
 * In each step, the ranks post one chunk of their input. Every rank that needs a result reads the
 * chunks and combines them itself: the root in a reduce, and all ranks in an allreduce. In a scan,
 * each rank reads those of the lower ranks. A reduce-scatter is one reduce to each rank in turn. */
#include "coll/node/algorithms.h"

/* Post this rank's input for readers, and combine the inputs of ranks 0 to count - 1 into its
 * result. A result that is too large for the cache is computed in the scratch space, and then
 * copied past the cache. */
static inline void post_and_combine(struct bm_node *node, const struct bm_task *task, size_t chunk,
                                    int readers, int count)
{
    struct bm_queues *queues = &node->queues;
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        if (readers != BM_TO_NOBODY)
            bm_post(node, step, task->in + at, size, readers);
        struct bm_running_reduction reduction = {task->reducer, size, count, NULL};
        bool bypasses_cache = count > 0 && size > BM_SHORT_POST &&
                              task->bytes >= node->stream_from && task->in != task->out;
        for (int rank = 0; rank < count; rank++)
            bm_reduce_operand(node, &reduction,
                              rank == queues->rank ? task->in + at
                                                   : bm_queue_read(queues, rank, step, size),
                              bypasses_cache ? node->scratch : task->out + at);
        if (bypasses_cache || count == 1)
            bm_copy_to_result(node, task->out + at, reduction.so_far, size, task->bytes);
        bm_queue_finish(queues, step);
    }
}

static bool is_lower(const struct bm_queues *queues, int rank)
{
    return rank < queues->rank;
}

/* flow is BM_FLOW_UPWARD for both scans. */
static inline void reduce(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    int rank = node->queues.rank, size = node->queues.size;
    size_t chunk = bm_one_way_chunk_size(task->bytes, task->reducer->unit);
    if (flow == BM_FLOW_ALL_TO_ALL) {
        post_and_combine(node, task, bm_chunk_size(task->bytes, task->reducer->unit), BM_TO_ALL,
                         size);
    } else if (flow == BM_FLOW_UPWARD) {
        int readers = rank == size - 1 ? BM_TO_NOBODY : rank == size - 2 ? rank + 1 : BM_TO_ALL;
        node->queues.skips_reader = is_lower;
        post_and_combine(node, task, chunk, readers, rank + (task->flow == BM_FLOW_UPWARD));
        node->queues.skips_reader = NULL;
    } else if (rank == task->root) {
        post_and_combine(node, task, chunk, BM_TO_NOBODY, size);
    } else {
        post_and_combine(node, task, chunk, task->root, 0);
    }
}

BM_DEFINE_ALGORITHM(bm_flat_reduce, reduce, BM_FLOW_ALL_TO_ROOT)
BM_DEFINE_ALGORITHM(bm_flat_allreduce, reduce, BM_FLOW_ALL_TO_ALL)
BM_DEFINE_ALGORITHM(bm_flat_scan, reduce, BM_FLOW_UPWARD)

void bm_flat_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    for (int root = 0; root < node->queues.size; root++) {
        struct bm_rank_block block = bm_rank_block_of(task, node->ins, task->in, root);
        bm_flat_reduce(node, &(struct bm_task){block.data, task->out, block.bytes, .root = root,
                                               .reducer = task->reducer});
    }
}
