#include "coll/node/bundle.h"

#include "coll/node/streams.h"

/* From these sizes on, a block is worth a post of its own, or a message. */
#define MOST_IN_NODE 512
#define MOST_BETWEEN_NODES ((size_t) 8 << 10)

static size_t parcel_size(uint64_t note)
{
    return sizeof(struct bm_parcel) +
           (note & BM_NOTE_HAS_DATA ? ((note & BM_NOTE_SIZE) + 7) / 8 * 8 : 0);
}

void bm_bundle_add(struct bm_node *node, int to, uint64_t note, const char *data)
{
    size_t size = parcel_size(note);
    char *start = bm_bundle_grow(node, &node->held, size);
    if (!start)
        return;
    memset(start + size - 8, 0, 8);
    *(struct bm_parcel *) start = (struct bm_parcel){bm_own_name(node), to, note};
    if (note & BM_NOTE_HAS_DATA)
        bm_copy(node, start + sizeof(struct bm_parcel), data, note & BM_NOTE_SIZE);
}

const struct bm_parcel *bm_bundle_next(const struct bm_node *node, size_t *at)
{
    /* After a failure the bundle can have holes. */
    if (*at >= node->held.size || bm_queues_have_failed(&node->queues))
        return NULL;
    const struct bm_parcel *parcel = (const struct bm_parcel *) (node->held.data + *at);
    *at += parcel_size(parcel->note);
    return parcel;
}

size_t bm_bundle_limit(const struct bm_layout *layout, enum bm_flow flow, int ranks)
{
    bool is_local = layout->node_count == 1;
    size_t blocks = (size_t) layout->size;
    if (flow == BM_FLOW_ALL_TO_ALL && !is_local)
        blocks *= (size_t) ranks;
    return bm_min(is_local ? MOST_IN_NODE : MOST_BETWEEN_NODES, BM_MOST_BUNDLED / blocks);
}

void bm_bundle_pack(struct bm_node *node, const struct bm_task *task, size_t most)
{
    int name = bm_own_name(node);
    struct bm_peers targets = bm_targets(task->flow, task->root, name, node->ways->layout->size);
    /* Streams would have to end before the network could start. */
    bool may_stream = node->ways->layout->node_count == 1;
    node->held.size = 0;
    for (int to = targets.first; to < targets.end; to++) {
        struct bm_part *part = &node->ins[to];
        if (to == name || part->bytes == 0)
            continue;
        bm_bundle_add(node, to, bm_note_part(node, part, most, may_stream), part->data);
    }
    bm_note_own_part(node, task);
}

void bm_bundle_unpack(struct bm_node *node, const struct bm_task *task)
{
    size_t at = 0;
    for (const struct bm_parcel *parcel; (parcel = bm_bundle_next(node, &at));)
        bm_accept_note(node, &node->outs[parcel->from], parcel->note, (const char *) (parcel + 1));
    bm_stream_parts(node, task);
}

void bm_bundle_sort(struct bm_node *node, bm_stop_fn *stop_of, const void *context,
                    struct bm_stream *stops, int count)
{
    const struct bm_parcel *parcel;
    for (int stop = 0; stop < count; stop++)
        stops[stop].sends = 0;
    size_t total = (size_t) count * BM_BUNDLE_GAP, kept = 0;
    for (size_t at = 0; (parcel = bm_bundle_next(node, &at));) {
        int stop = stop_of(context, parcel->to);
        if (stop >= 0) {
            stops[stop].sends += parcel_size(parcel->note);
            total += parcel_size(parcel->note);
        }
    }
    node->outbox.size = 0;
    const char *next = bm_bundle_grow(node, &node->outbox, total);
    for (int stop = 0; stop < count; stop++) {
        stops[stop].in = next ? next + BM_BUNDLE_GAP : NULL;
        next = next ? stops[stop].in + stops[stop].sends : NULL;
        stops[stop].sends = 0;
    }
    for (size_t at = 0; (parcel = bm_bundle_next(node, &at));) {
        int stop = stop_of(context, parcel->to);
        size_t size = parcel_size(parcel->note), *end = stop < 0 ? &kept : &stops[stop].sends;
        memmove((stop < 0 ? node->held.data : (char *) stops[stop].in) + *end, parcel, size);
        *end += size;
    }
    node->held.size = kept;
}

void bm_bundle_swap(struct bm_node *node, bm_stop_fn *stop_of, const void *context, bool is_one_way)
{
    bm_bundle_sort(node, stop_of, context, node->streams, node->queues.size);
    if (node->outbox.size > bm_longest_stream(node))
        bm_queues_fail(&node->queues, BM_NO_MEMORY);
    for (int rank = 0; rank < node->queues.size; rank++) {
        node->streams[rank].out = NULL;
        node->streams[rank].gets = 0;
    }
    bm_streams_run(node, is_one_way);
}

/* ---- Along the tree ---- */

struct climb {
    const struct bm_ways *ways;
    int above; /* the caller itself at the top */
};

static int stop_above(const void *context, int to)
{
    const struct climb *climb = context;
    int rank = to < 0 ? -1 : bm_local_rank(climb->ways, to);
    return rank < 0 || climb->ways->toward[rank] == climb->above ? climb->above : -1;
}

static int stop_below(const void *context, int to)
{
    const struct bm_ways *ways = context;
    int next = ways->toward[bm_local_rank(ways, to)];
    return next == ways->rank ? -1 : next;
}

static void get_from(struct bm_node *node, int rank)
{
    node->streams[rank] = (struct bm_stream){.is_getting = true};
}

void bm_bundle_up(struct bm_node *node, int top)
{
    const struct bm_ways *ways = node->ways;
    struct climb climb = {ways, ways->toward[top]};
    for (int i = 0; i < ways->circle_size; i++)
        if (ways->circle[i] != ways->rank && ways->circle[i] != climb.above)
            get_from(node, ways->circle[i]);
    bm_streams_run(node, true);
    if (ways->rank != top) {
        node->streams[climb.above].is_sending = true;
        bm_bundle_swap(node, stop_above, &climb, true);
    }
    bm_queues_next_phase(&node->queues);
}

void bm_bundle_down(struct bm_node *node, int top)
{
    const struct bm_ways *ways = node->ways;
    int above = ways->toward[top];
    if (ways->rank != top) {
        get_from(node, above);
        bm_streams_run(node, true);
    }
    if (bm_has_followers(&node->queues, top)) {
        for (int i = 0; i < ways->circle_size; i++)
            node->streams[ways->circle[i]].is_sending =
                ways->circle[i] != ways->rank && ways->circle[i] != above;
        bm_bundle_swap(node, stop_below, ways, true);
    }
    bm_queues_next_phase(&node->queues);
}
