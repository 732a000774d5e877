/* A scan in which each rank takes in the result of the rank 1, 2, 4... below it. */
#include "coll/node/algorithms.h"

/* Send data, if there is any, to the rank at distance above. Give that of the one below, unless
 * that is under lowest. The caller finishes the step. */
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

/* An exclusive scan is an inclusive one of the inputs, each moved up by a rank. */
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
