/* The scan for many ranks, by recursive doubling. It does not follow the node's tree.
 *
 * Each rank starts with its own input as its result. For distances of 1, 2, 4 and so on, it sends
 * its result to the rank that far above it, and puts the result of the rank that far below it in
 * front of its own. Each step doubles the number of inputs that a result covers. */
#include "coll/node/algorithms.h"

/* Begin a step, and post data, unless it is NULL, for the rank at distance above. Returns the data
 * of the rank at distance below, or NULL if that rank would be less than lowest. The caller
 * finishes the step. */
static const char *shift(struct bm_node *node, const char *data, size_t size, int distance,
                         int lowest)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues);
    if (data && queues->rank + distance < queues->size)
        bm_post(node, step, data, size, queues->rank + distance);
    return queues->rank - distance >= lowest
               ? bm_queue_read(queues, queues->rank - distance, step, size)
               : NULL;
}

/* An exclusive scan first moves each input up by one rank. It is then an inclusive scan among the
 * ranks from 1 on. */
void bm_tree_scan(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    int lowest = task->flow == BM_FLOW_TO_HIGHER;
    size_t chunk = bm_one_way_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        char *out = queues->rank >= lowest ? task->out + at : NULL;
        const char *first = lowest ? shift(node, task->in + at, size, 1, 0) : task->in + at;
        if (out && first)
            bm_copy_to_result(node, out, first, size, 0);
        bm_queue_finish(queues, queues->step);
        for (int distance = 1; distance < queues->size - lowest; distance *= 2) {
            const char *below = shift(node, out, size, distance, lowest);
            if (below)
                bm_combine(task->reducer, out, below, out, size);
            bm_queue_finish(queues, queues->step);
        }
    }
}
