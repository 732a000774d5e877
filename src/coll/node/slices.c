/* Reductions in which every rank reduces one slice of the vector, so that a rank's work stays the
 * same however many ranks there are.
 *
 * The ranks first exchange slices, so that rank r gets slice r of every input and reduces those.
 * That is already a reduce-scatter. For a reduce or an allreduce, each rank then posts its reduced
 * slice, and the root or all ranks read them. A slice must fit in a post, so a long vector takes
 * several such passes.
 *
 * The exchange has as many rounds as ranks. In each round a rank swaps parts with one partner,
 * which bm_partner names, and in one of the rounds that is the rank itself. A step covers as many
 * rounds as fit in one post: all of them if parts are small, and one if they are large. A post
 * holds its parts in the order of their rounds. Since a rank sends to a partner before it receives
 * from it, the exchange can be in place.
 *
 * Each rank combines the operands in another order, so the operation must commute. */
#include "coll/node/algorithms.h"
#include "coll/node/streams.h"

/* Where this rank's parts are. The part for rank r is the size bytes at offset at in block r, or
 * fewer if the block ends sooner. The blocks are those of list. If list is NULL, they lie stride
 * bytes apart in the buffer in, whose length is end. */
struct parts {
    const char *in;
    size_t stride, size, end, at;
    const struct bm_rank_block *list;
};

static inline const char *part_start(const struct parts *parts, int rank)
{
    return (parts->list ? parts->list[rank].data : parts->in + (size_t) rank * parts->stride) +
           parts->at;
}

static inline size_t part_size(const struct parts *parts, int rank)
{
    return parts->list ? bm_bytes_within(parts->list[rank].bytes, parts->at, parts->size)
                       : bm_bytes_within(parts->end, (size_t) rank * parts->stride, parts->size);
}

/* The bytes that the rounds from first to end - 1 take in a post of rank. There is no part for the
 * round in which rank is its own partner. */
static inline size_t bytes_in_post(const struct bm_queues *queues, const struct parts *parts,
                                   int rank, int first, int end)
{
    int own_round = 2 * rank - (2 * rank < queues->size ? 0 : queues->size);
    return (size_t) (end - first - (own_round >= first && own_round < end)) * parts->size;
}

/* Post this rank's parts for the rounds from first to end - 1, unless it has none. */
static inline void post_parts(struct bm_node *node, const struct parts *parts, int first, int end)
{
    struct bm_queues *queues = &node->queues;
    size_t bytes = bytes_in_post(queues, parts, queues->rank, first, end);
    int readers = end - first == 1 ? bm_partner(queues->rank, queues->size, first) : BM_TO_ALL;
    if (bytes == 0 || (readers != BM_TO_ALL && part_size(parts, readers) == 0))
        return;
    char *data = bm_queue_claim(queues, queues->step, bytes, readers);
    size_t at = 0;
    for (int round = first; round < end; round++) {
        int partner = bm_partner(queues->rank, queues->size, round);
        if (partner == queues->rank)
            continue;
        if (part_size(parts, partner) > 0)
            bm_copy_to_post(node, data + at, part_start(parts, partner), part_size(parts, partner));
        at += parts->size;
    }
    bm_queue_publish(queues, queues->step, data, bytes, 0);
}

/* Exchange parts with all ranks, and reduce those that are for this rank into out.
 *
 * If out is NULL, this begins one more step and reduces straight into a post for readers, which the
 * caller publishes. Returns where the result is, or NULL if that post would be empty. */
static char *reduce_parts(struct bm_node *node, const struct bm_reducer *reducer,
                          const struct parts *parts, char *out, int readers)
{
    struct bm_queues *queues = &node->queues;
    size_t size = part_size(parts, queues->rank), ranks = (size_t) queues->size;
    /* A message is sent whole to each reader, so it should hold only the part of one. */
    size_t rounds_per_step = queues->is_by_messages                 ? 1
                             : (ranks - 1) * parts->size > BM_CHUNK ? BM_CHUNK / parts->size
                                                                    : ranks;
    struct bm_running_reduction reduction = {reducer, size, queues->size, NULL};
    if (size > 0)
        bm_reduce_operand(node, &reduction, part_start(parts, queues->rank), NULL);
    for (int first = 0, end; first < queues->size; first = end) {
        end = (int) bm_min((size_t) first + rounds_per_step, ranks);
        uint64_t step = bm_queue_begin(queues);
        post_parts(node, parts, first, end);
        /* The last partner's part completes the reduction. If the last step has only the round in
         * which this rank is its own partner, that part comes one step early. The result then waits
         * in the scratch space, and is copied after the loop. */
        if (end == queues->size && !out) {
            bm_queue_begin(queues);
            out = size > 0 ? bm_queue_claim(queues, queues->step, size, readers) : NULL;
        }
        for (int round = first; size > 0 && round < end; round++) {
            int partner = bm_partner(queues->rank, queues->size, round);
            if (partner == queues->rank)
                continue;
            const char *post = bm_queue_read(queues, partner, step,
                                             bytes_in_post(queues, parts, partner, first, end));
            bm_reduce_operand(node, &reduction,
                              post + bytes_in_post(queues, parts, partner, first, round),
                              end == queues->size ? out : node->scratch);
        }
        bm_queue_finish(queues, step);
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

void bm_slices_reduce(struct bm_node *node, const struct bm_task *task)
{
    int readers = task->flow == BM_FLOW_ALL_TO_ROOT ? task->root : BM_TO_ALL;
    if (!task->reducer->commutes) {
        (readers == BM_TO_ALL ? bm_tree_allreduce : bm_flat_reduce)(node, task);
        return;
    }
    struct bm_queues *queues = &node->queues;
    size_t ranks = (size_t) queues->size;
    bool is_reader = readers == BM_TO_ALL || readers == queues->rank;
    for (size_t at = 0, slice; at < task->bytes; at += slice * ranks) {
        slice = slice_size(task->bytes - at, ranks, task->reducer->unit);
        struct parts parts = {task->in + at, slice, slice, task->bytes - at, 0, NULL};
        const char *own = reduce_parts(node, task->reducer, &parts, NULL, readers);
        if (own)
            bm_queue_publish(queues, queues->step, own, part_size(&parts, queues->rank), slice);
        for (int i = 0, rank = queues->rank; is_reader && i < queues->size; i++) {
            size_t size = part_size(&parts, rank);
            if (i == 0 ? own != NULL : size > 0)
                bm_copy_to_result(node, task->out + at + (size_t) rank * slice,
                                  i == 0 ? own : bm_queue_read(queues, rank, queues->step, size),
                                  size, task->bytes);
            rank = rank + 1 < queues->size ? rank + 1 : 0;
        }
        bm_queue_finish(queues, queues->step);
    }
}

void bm_slices_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    if (!task->reducer->commutes) {
        bm_flat_reduce_scatter(node, task);
        return;
    }
    size_t chunk = bm_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        struct parts parts = {task->in, task->bytes, bm_min(chunk, task->bytes - at),
                              SIZE_MAX, at,          task->is_listed ? node->ins : NULL};
        /* A rank whose block has ended only sends. */
        bool has_part = part_size(&parts, node->queues.rank) > 0;
        reduce_parts(node, task->reducer, &parts, has_part ? task->out + at : node->scratch,
                     BM_TO_ALL);
    }
}
