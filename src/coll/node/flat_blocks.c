/* Gather, scatter and all-to-all, with each block going straight to its reader.
 *
 * A sender makes one post for all of its receivers. If their blocks are short and alike, it holds
 * them end to end. Otherwise it starts with a note for each, followed by the short ones. */
#include "coll/node/algorithms.h"
#include "coll/node/streams.h"

/* In the note of a post that starts with notes. Each has the offset of its data above its size. */
#define HAS_NOTES ((uint64_t) 1 << 61)
#define OFFSET_SHIFT 45

struct sides {
    struct bm_rank_range targets, sources;
    size_t others; /* that a sender has blocks for */
    int readers;
};

static inline struct sides sides_of(const struct bm_queues *queues, enum bm_flow flow, int root)
{
    size_t others = flow == BM_FLOW_ALL_TO_ROOT ? 1 : (size_t) queues->size - 1;
    return (struct sides){bm_targets(flow, root, queues->rank, queues->size),
                          bm_sources(flow, root, queues->rank, queues->size), others,
                          flow == BM_FLOW_ALL_TO_ROOT ? root
                          : others == 1               ? 1 - queues->rank
                                                      : BM_TO_ALL};
}

static inline bool sends_to_others(const struct bm_queues *queues, enum bm_flow flow, int root)
{
    return flow == BM_FLOW_ALL_TO_ALL || (flow == BM_FLOW_ROOT_TO_ALL) == (queues->rank == root);
}

/* The caller's place among those that source has blocks for. */
static inline size_t position(const struct bm_queues *queues, enum bm_flow flow, int source)
{
    return flow == BM_FLOW_ALL_TO_ROOT ? 0 : (size_t) (queues->rank - (queues->rank > source));
}

/* The longest block that travels with its note. */
static inline size_t most_in_post(enum bm_flow flow, size_t others)
{
    if (others > 1)
        return BM_CHUNK / others - sizeof(uint64_t);
    return bm_is_one_way(flow) ? BM_PIPELINE_FROM - 1 : BM_CHUNK;
}

/* ---- Blocks of any sizes ---- */

static bool gets_nothing(const struct bm_queues *queues, int rank)
{
    return ((const struct bm_node *) queues)->ins[rank].bytes == 0;
}

static void post_notes(struct bm_node *node, const struct bm_task *task, const struct sides *sides)
{
    struct bm_queues *queues = &node->queues;
    size_t most = most_in_post(task->flow, sides->others), size = sides->others * sizeof(uint64_t);
    if (sides->others == 1) {
        struct bm_part *part = &node->ins[sides->readers];
        uint64_t metadata = bm_block_announce(node, part, most, true);
        if (part->bytes > 0)
            bm_post_with_metadata(node, queues->step, part->data,
                                  metadata & BM_METADATA_HAS_DATA ? part->bytes : 0, sides->readers,
                                  metadata);
        return;
    }
    size_t at = size;
    for (int rank = 0; rank < queues->size; rank++)
        if (rank != queues->rank &&
            bm_block_announce(node, &node->ins[rank], most, true) & BM_METADATA_HAS_DATA)
            size += node->ins[rank].bytes;
    char *data = bm_queue_claim(queues, queues->step, size, BM_TO_ALL);
    uint64_t *metadata = (uint64_t *) data;
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_part *part = &node->ins[rank];
        if (rank == queues->rank)
            continue;
        *metadata++ = bm_block_announce(node, part, most, true) | (uint64_t) at << OFFSET_SHIFT;
        if (part->delivery == BM_BY_POST) {
            bm_fill(node, data + at, part->data, part->bytes);
            at += part->bytes;
        }
    }
    queues->skips = gets_nothing;
    bm_queue_publish(queues, queues->step, data, size, HAS_NOTES);
    queues->skips = NULL;
}

static void accept_post(struct bm_node *node, enum bm_flow flow, int source, uint64_t metadata,
                        const char *data)
{
    size_t place = position(&node->queues, flow, source),
           at = place * (metadata & BM_METADATA_SIZE);
    if (metadata & HAS_NOTES) {
        metadata = ((const uint64_t *) data)[place];
        at = metadata >> OFFSET_SHIFT & UINT16_MAX;
    }
    bm_block_accept(node, &node->outs[source], metadata,
                    metadata & BM_METADATA_HAS_DATA ? data + at : NULL);
}

/* Read the posts of the sources from the first-th on, and move the long blocks. Each rank starts
 * after itself, so that they do not all pull at one queue. */
static void read_notes(struct bm_node *node, const struct bm_task *task,
                       struct bm_rank_range sources, int first)
{
    struct bm_queues *queues = &node->queues;
    for (int i = first; i < queues->size; i++) {
        int source = queues->rank + i - (queues->rank + i < queues->size ? 0 : queues->size);
        if (!bm_is_among(sources, source) || node->outs[source].bytes == 0)
            continue;
        uint64_t metadata;
        const char *data = bm_queue_read_with_metadata(queues, source, queues->step,
                                                       node->outs[source].bytes, &metadata);
        accept_post(node, task->flow, source, metadata, data);
    }
    bm_queue_finish(queues, queues->step);
    bm_stream_parts(node, task);
}

static struct sides list_sides(struct bm_node *node, const struct bm_task *task)
{
    struct sides sides = sides_of(&node->queues, task->flow, task->root);
    if (!task->is_listed) {
        bm_list_parts(node->ins, sides.targets, task->in, task->bytes);
        bm_list_parts(node->outs, sides.sources, task->out, task->bytes);
    }
    return sides;
}

static __attribute__((noinline)) void move_any(struct bm_node *node, const struct bm_task *task)
{
    struct sides sides = list_sides(node, task);
    if (sends_to_others(&node->queues, task->flow, task->root))
        post_notes(node, task, &sides);
    bm_block_copy_own(node, task);
    read_notes(node, task, sides.sources, 1);
}

/* ---- Short blocks of one size ---- */

/* Go on as for any sizes, from a post that is not as this rank's own would be. */
static __attribute__((noinline)) void go_on(struct bm_node *node, struct bm_task task, int i,
                                            uint64_t metadata, const char *data)
{
    struct sides sides = list_sides(node, &task);
    accept_post(node, task.flow, (node->queues.rank + i) % node->queues.size, metadata, data);
    read_notes(node, &task, sides.sources, i + 1);
}

static inline void move_short(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    struct bm_queues *queues = &node->queues;
    struct sides sides = sides_of(queues, flow, task->root);
    size_t bytes = task->bytes, size = sides.others * bytes;
    uint64_t step = queues->step, alike = bytes | BM_METADATA_HAS_DATA, metadata;
    int self = queues->rank;
    if (sends_to_others(queues, flow, task->root)) {
        char *data = bm_queue_claim(queues, step, size, sides.readers);
        size_t before = flow == BM_FLOW_ALL_TO_ROOT ? size : (size_t) self * bytes;
        bm_fill(node, data, task->in, before);
        bm_fill(node, data + before, task->in + before + bytes, size - before);
        bm_queue_publish(queues, step, data, size, alike);
    }
    if (flow == BM_FLOW_ALL_TO_ALL || self == task->root)
        bm_deliver(node, task->out + (size_t) (self - sides.sources.first) * bytes,
                   task->in + (size_t) (self - sides.targets.first) * bytes, bytes, 0);
    for (int i = 1; i < queues->size && sides.sources.end > 0; i++) {
        int source = self + i - (self + i < queues->size ? 0 : queues->size);
        if (!bm_is_among(sides.sources, source))
            continue;
        const char *data = bm_queue_read_with_metadata(queues, source, step, size, &metadata);
        if (metadata != alike) {
            go_on(node, *task, i, metadata, data);
            return;
        }
        bm_copy(node, task->out + (size_t) (source - sides.sources.first) * bytes,
                data + position(queues, flow, source) * bytes, bytes);
    }
}

static inline void move(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    size_t others = sides_of(&node->queues, flow, task->root).others;
    bm_queue_begin(&node->queues);
    if (task->is_listed || task->bytes * others > (others > 1 ? BM_CHUNK : most_in_post(flow, 1)))
        move_any(node, task);
    else
        move_short(node, task, flow);
}

__attribute__((flatten)) void bm_flat_gather(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ALL_TO_ROOT);
}

__attribute__((flatten)) void bm_flat_scatter(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ROOT_TO_ALL);
}

__attribute__((flatten)) void bm_flat_alltoall(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ALL_TO_ALL);
}
