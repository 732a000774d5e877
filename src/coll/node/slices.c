/* Reductions in which every rank reduces one slice of the vector, so that a rank's work stays the
 * same however many ranks there are.
 *
 * The ranks first exchange slices by the schedule of pairwise.h, so that rank r gets slice r of
 * every input and reduces those. That is already a reduce-scatter. For a reduce or an allreduce,
 * each rank then posts its reduced slice, and the root or all ranks read them. A slice must fit in
 * a post, so a long vector takes several such passes.
 *
 * Each rank combines the operands in another order, so the operation must commute. */
#include "coll/node/algorithms.h"
#include "coll/node/pairwise.h"

/* Exchange parts with all ranks, and reduce those that are for this rank into out.
 *
 * If out is NULL, this begins one more step and reduces straight into a post for readers, which the
 * caller publishes. Returns where the result is, or NULL if that post would be empty. */
static char *reduce_parts(struct bm_node *node, const struct bm_reducer *reducer,
                          const struct bm_parts *parts, char *out, int readers)
{
    struct bm_queues *queues = &node->queues;
    size_t size = bm_part_size(parts, queues->rank);
    struct bm_running_reduction reduction = {reducer, size, queues->size, NULL};
    if (size > 0)
        bm_reduce_operand(node, &reduction, bm_part_start(parts, queues->rank), NULL);
    struct bm_rounds rounds = {0};
    while (rounds.last < queues->size) {
        bm_rounds_next(node, &rounds, parts);
        /* The last partner's part completes the reduction. If the last step has only the round in
         * which this rank is its own partner, that part comes one step early. The result then waits
         * in the scratch space, and is copied after the loop. */
        bool is_last = rounds.last == queues->size;
        if (is_last && !out) {
            uint64_t step = bm_queue_begin(queues);
            out = size > 0 ? bm_queue_claim(queues, step, size, readers) : NULL;
        }
        for (int round = rounds.first; size > 0 && round < rounds.last; round++)
            if (bm_partner(queues->rank, queues->size, round) != queues->rank)
                bm_reduce_operand(node, &reduction, bm_rounds_read(queues, &rounds, parts, round),
                                  is_last ? out : node->scratch);
        bm_queue_finish(queues, rounds.step);
    }
    if (size > 0 && reduction.so_far != out)
        bm_copy(node, out, reduction.so_far, size);
    return out;
}

/* The size of one rank's slice of the remaining bytes: an even share that fits in a post. It has
 * whole units, and whole cache lines where the unit allows. */
static size_t slice_size(size_t bytes, size_t ranks, size_t unit)
{
    size_t grain = BM_LINE % unit ? unit : BM_LINE;
    size_t grains = (bytes + ranks * grain - 1) / (ranks * grain);
    return bm_chunk_size(grains * grain, unit);
}

/* Reduce the vector for readers, which is the root or BM_TO_ALL. */
static void reduce_by_slices(struct bm_node *node, const struct bm_task *task, int readers)
{
    struct bm_queues *queues = &node->queues;
    size_t ranks = (size_t) queues->size;
    bool is_reader = readers == BM_TO_ALL || readers == queues->rank;
    for (size_t at = 0, slice; at < task->bytes; at += slice * ranks) {
        slice = slice_size(task->bytes - at, ranks, task->reducer->unit);
        struct bm_parts parts = {task->in + at, slice, slice, task->bytes - at, 0, NULL};
        const char *own = reduce_parts(node, task->reducer, &parts, NULL, readers);
        if (own)
            bm_queue_publish(queues, queues->step, own, bm_part_size(&parts, queues->rank), slice);
        for (int i = 0, rank = queues->rank; is_reader && i < queues->size; i++) {
            size_t size = bm_part_size(&parts, rank);
            if (i == 0 ? own != NULL : size > 0)
                bm_copy_to_result(node, task->out + at + (size_t) rank * slice,
                                  i == 0 ? own : bm_queue_read(queues, rank, queues->step, size),
                                  size, task->bytes);
            rank = rank + 1 < queues->size ? rank + 1 : 0;
        }
        bm_queue_finish(queues, queues->step);
    }
}

void bm_slices_reduce(struct bm_node *node, const struct bm_task *task)
{
    if (task->reducer->commutes)
        reduce_by_slices(node, task, task->root);
    else
        bm_flat_reduce(node, task);
}

void bm_slices_allreduce(struct bm_node *node, const struct bm_task *task)
{
    if (task->reducer->commutes)
        reduce_by_slices(node, task, BM_TO_ALL);
    else
        bm_tree_allreduce(node, task);
}

void bm_slices_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    if (!task->reducer->commutes) {
        bm_flat_reduce_scatter(node, task);
        return;
    }
    size_t chunk = bm_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        struct bm_parts parts = {task->in, task->bytes, bm_min(chunk, task->bytes - at),
                                 SIZE_MAX, at,          task->is_listed ? node->ins : NULL};
        /* A rank whose block has ended only sends. */
        bool has_part = bm_part_size(&parts, node->queues.rank) > 0;
        reduce_parts(node, task->reducer, &parts, has_part ? task->out + at : node->scratch,
                     BM_TO_ALL);
    }
}
