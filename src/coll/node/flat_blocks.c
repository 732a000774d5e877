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
    struct bm_peers targets, sources;
    size_t others; /* that a sender has blocks for */
    int readers;
};

static inline struct sides sides_of(const struct bm_rings *rings, enum bm_flow flow, int root)
{
    size_t others = flow == BM_FLOW_ALL_TO_ROOT ? 1 : (size_t) rings->size - 1;
    return (struct sides){bm_targets(flow, root, rings->rank, rings->size),
                          bm_sources(flow, root, rings->rank, rings->size), others,
                          flow == BM_FLOW_ALL_TO_ROOT ? root
                          : others == 1               ? 1 - rings->rank
                                                      : BM_TO_ALL};
}

static inline bool sends_to_others(const struct bm_rings *rings, enum bm_flow flow, int root)
{
    return flow == BM_FLOW_ALL_TO_ALL || (flow == BM_FLOW_ROOT_TO_ALL) == (rings->rank == root);
}

/* The caller's place among those that source has blocks for. */
static inline size_t position(const struct bm_rings *rings, enum bm_flow flow, int source)
{
    return flow == BM_FLOW_ALL_TO_ROOT ? 0 : (size_t) (rings->rank - (rings->rank > source));
}

/* The longest block that travels with its note. */
static inline size_t most_in_post(enum bm_flow flow, size_t others)
{
    if (others > 1)
        return BM_PIECE / others - sizeof(uint64_t);
    return bm_is_one_way(flow) ? BM_PIPELINE_FROM - 1 : BM_PIECE;
}

/* ---- Blocks of any sizes ---- */

static bool gets_nothing(const struct bm_rings *rings, int rank)
{
    return ((const struct bm_node *) rings)->ins[rank].bytes == 0;
}

static void post_notes(struct bm_node *node, const struct bm_task *task, const struct sides *sides)
{
    struct bm_rings *rings = &node->rings;
    size_t most = most_in_post(task->flow, sides->others), size = sides->others * sizeof(uint64_t);
    if (sides->others == 1) {
        struct bm_part *part = &node->ins[sides->readers];
        uint64_t note = bm_note_part(node, part, most, true);
        if (part->bytes > 0)
            bm_post_noted(node, rings->step, part->data, note & BM_NOTE_HAS_DATA ? part->bytes : 0,
                          sides->readers, note);
        return;
    }
    size_t at = size;
    for (int rank = 0; rank < rings->size; rank++)
        if (rank != rings->rank &&
            bm_note_part(node, &node->ins[rank], most, true) & BM_NOTE_HAS_DATA)
            size += node->ins[rank].bytes;
    char *data = bm_ring_claim(rings, rings->step, size, BM_TO_ALL);
    uint64_t *note = (uint64_t *) data;
    for (int rank = 0; rank < rings->size; rank++) {
        struct bm_part *part = &node->ins[rank];
        if (rank == rings->rank)
            continue;
        *note++ = bm_note_part(node, part, most, true) | (uint64_t) at << OFFSET_SHIFT;
        if (part->carrier == BM_CARRIED) {
            bm_fill(node, data + at, part->data, part->bytes);
            at += part->bytes;
        }
    }
    rings->skips = gets_nothing;
    bm_ring_publish(rings, rings->step, data, size, HAS_NOTES);
    rings->skips = NULL;
}

static void accept_post(struct bm_node *node, enum bm_flow flow, int source, uint64_t note,
                        const char *data)
{
    size_t place = position(&node->rings, flow, source), at = place * (note & BM_NOTE_SIZE);
    if (note & HAS_NOTES) {
        note = ((const uint64_t *) data)[place];
        at = note >> OFFSET_SHIFT & UINT16_MAX;
    }
    bm_accept_note(node, &node->outs[source], note, note & BM_NOTE_HAS_DATA ? data + at : NULL);
}

/* Read the posts of the sources from the first-th on, and move the long blocks. Each rank starts
 * after itself, so that they do not all pull at one ring. */
static void read_notes(struct bm_node *node, const struct bm_task *task, struct bm_peers sources,
                       int first)
{
    struct bm_rings *rings = &node->rings;
    for (int i = first; i < rings->size; i++) {
        int source = rings->rank + i - (rings->rank + i < rings->size ? 0 : rings->size);
        if (!bm_is_among(sources, source) || node->outs[source].bytes == 0)
            continue;
        uint64_t note;
        const char *data =
            bm_ring_read_noted(rings, source, rings->step, node->outs[source].bytes, &note);
        accept_post(node, task->flow, source, note, data);
    }
    bm_ring_finish(rings, rings->step);
    bm_stream_parts(node, task);
}

static struct sides list_sides(struct bm_node *node, const struct bm_task *task)
{
    struct sides sides = sides_of(&node->rings, task->flow, task->root);
    if (!task->is_listed) {
        bm_list_parts(node->ins, sides.targets, task->in, task->bytes);
        bm_list_parts(node->outs, sides.sources, task->out, task->bytes);
    }
    return sides;
}

static __attribute__((noinline)) void move_any(struct bm_node *node, const struct bm_task *task)
{
    struct sides sides = list_sides(node, task);
    if (sends_to_others(&node->rings, task->flow, task->root))
        post_notes(node, task, &sides);
    bm_note_own_part(node, task);
    read_notes(node, task, sides.sources, 1);
}

/* ---- Short blocks of one size ---- */

/* Go on as for any sizes, from a post that is not as this rank's own would be. */
static __attribute__((noinline)) void go_on(struct bm_node *node, struct bm_task task, int i,
                                            uint64_t note, const char *data)
{
    struct sides sides = list_sides(node, &task);
    accept_post(node, task.flow, (node->rings.rank + i) % node->rings.size, note, data);
    read_notes(node, &task, sides.sources, i + 1);
}

static inline void move_short(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    struct bm_rings *rings = &node->rings;
    struct sides sides = sides_of(rings, flow, task->root);
    size_t bytes = task->bytes, size = sides.others * bytes;
    uint64_t step = rings->step, alike = bytes | BM_NOTE_HAS_DATA, note;
    int self = rings->rank;
    if (sends_to_others(rings, flow, task->root)) {
        char *data = bm_ring_claim(rings, step, size, sides.readers);
        size_t before = flow == BM_FLOW_ALL_TO_ROOT ? size : (size_t) self * bytes;
        bm_fill(node, data, task->in, before);
        bm_fill(node, data + before, task->in + before + bytes, size - before);
        bm_ring_publish(rings, step, data, size, alike);
    }
    if (flow == BM_FLOW_ALL_TO_ALL || self == task->root)
        bm_deliver(node, task->out + (size_t) (self - sides.sources.first) * bytes,
                   task->in + (size_t) (self - sides.targets.first) * bytes, bytes, 0);
    for (int i = 1; i < rings->size && sides.sources.end > 0; i++) {
        int source = self + i - (self + i < rings->size ? 0 : rings->size);
        if (!bm_is_among(sides.sources, source))
            continue;
        const char *data = bm_ring_read_noted(rings, source, step, size, &note);
        if (note != alike) {
            go_on(node, *task, i, note, data);
            return;
        }
        bm_copy(node, task->out + (size_t) (source - sides.sources.first) * bytes,
                data + position(rings, flow, source) * bytes, bytes);
    }
}

static inline void move(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    size_t others = sides_of(&node->rings, flow, task->root).others;
    bm_ring_begin(&node->rings);
    if (task->is_listed || task->bytes * others > (others > 1 ? BM_PIECE : most_in_post(flow, 1)))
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
