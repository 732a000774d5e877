#include "coll/node/bundle.h"

#include "coll/node/streams.h"

/* From these sizes on, a block is worth a post of its own, or a message. */
#define MOST_IN_NODE 512
#define MOST_BETWEEN_NODES ((size_t) 8 << 10)

static size_t entry_size(uint64_t metadata)
{
    return sizeof(struct bm_bundle_entry) +
           (metadata & BM_METADATA_HAS_DATA ? ((metadata & BM_METADATA_SIZE) + 7) / 8 * 8 : 0);
}

void bm_bundle_add(struct bm_node *node, int to, uint64_t metadata, const char *data)
{
    size_t size = entry_size(metadata);
    char *start = bm_bundle_grow(node, &node->held, size);
    if (!start)
        return;
    memset(start + size - 8, 0, 8);
    *(struct bm_bundle_entry *) start =
        (struct bm_bundle_entry){bm_own_comm_rank(node), to, metadata};
    if (metadata & BM_METADATA_HAS_DATA)
        bm_copy(node, start + sizeof(struct bm_bundle_entry), data, metadata & BM_METADATA_SIZE);
}

const struct bm_bundle_entry *bm_bundle_next(const struct bm_node *node, size_t *at)
{
    /* After a failure the bundle can have holes. */
    if (*at >= node->held.size || bm_queues_have_failed(&node->queues))
        return NULL;
    const struct bm_bundle_entry *entry = (const struct bm_bundle_entry *) (node->held.data + *at);
    *at += entry_size(entry->metadata);
    return entry;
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
    int comm_rank = bm_own_comm_rank(node);
    struct bm_rank_range targets =
        bm_targets(task->flow, task->root, comm_rank, node->routing->layout->size);
    /* Streams would have to end before the network could start. */
    bool may_stream = node->routing->layout->node_count == 1;
    node->held.size = 0;
    for (int to = targets.first; to < targets.end; to++) {
        struct bm_part *part = &node->ins[to];
        if (to == comm_rank || part->bytes == 0)
            continue;
        bm_bundle_add(node, to, bm_block_announce(node, part, most, may_stream), part->data);
    }
    bm_block_copy_own(node, task);
}

void bm_bundle_unpack(struct bm_node *node, const struct bm_task *task)
{
    size_t at = 0;
    for (const struct bm_bundle_entry *entry; (entry = bm_bundle_next(node, &at));)
        bm_block_accept(node, &node->outs[entry->from], entry->metadata,
                        (const char *) (entry + 1));
    bm_stream_parts(node, task);
}

void bm_bundle_sort(struct bm_node *node, bm_next_hop_fn *stop_of, const void *context,
                    struct bm_stream *stops, int count)
{
    const struct bm_bundle_entry *entry;
    for (int stop = 0; stop < count; stop++)
        stops[stop].sends = 0;
    size_t total = (size_t) count * BM_BUNDLE_GAP, kept = 0;
    for (size_t at = 0; (entry = bm_bundle_next(node, &at));) {
        int stop = stop_of(context, entry->to);
        if (stop >= 0) {
            stops[stop].sends += entry_size(entry->metadata);
            total += entry_size(entry->metadata);
        }
    }
    node->outbox.size = 0;
    const char *next = bm_bundle_grow(node, &node->outbox, total);
    for (int stop = 0; stop < count; stop++) {
        stops[stop].in = next ? next + BM_BUNDLE_GAP : NULL;
        next = next ? stops[stop].in + stops[stop].sends : NULL;
        stops[stop].sends = 0;
    }
    for (size_t at = 0; (entry = bm_bundle_next(node, &at));) {
        int stop = stop_of(context, entry->to);
        size_t size = entry_size(entry->metadata), *end = stop < 0 ? &kept : &stops[stop].sends;
        memmove((stop < 0 ? node->held.data : (char *) stops[stop].in) + *end, entry, size);
        *end += size;
    }
    node->held.size = kept;
}

void bm_bundle_swap(struct bm_node *node, bm_next_hop_fn *stop_of, const void *context,
                    bool is_one_way)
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
    const struct bm_routing *routing;
    int above; /* the caller itself at the top */
};

static int stop_above(const void *context, int to)
{
    const struct climb *climb = context;
    int rank = to < 0 ? -1 : bm_local_rank(climb->routing, to);
    return rank < 0 || climb->routing->next_hop[rank] == climb->above ? climb->above : -1;
}

static int stop_below(const void *context, int to)
{
    const struct bm_routing *routing = context;
    int next = routing->next_hop[bm_local_rank(routing, to)];
    return next == routing->rank ? -1 : next;
}

static void get_from(struct bm_node *node, int rank)
{
    node->streams[rank] = (struct bm_stream){.is_getting = true};
}

void bm_bundle_up(struct bm_node *node, int top)
{
    const struct bm_routing *routing = node->routing;
    struct climb climb = {routing, routing->next_hop[top]};
    for (int i = 0; i < routing->neighbour_count; i++)
        if (routing->neighbours[i] != routing->rank && routing->neighbours[i] != climb.above)
            get_from(node, routing->neighbours[i]);
    bm_streams_run(node, true);
    if (routing->rank != top) {
        node->streams[climb.above].is_sending = true;
        bm_bundle_swap(node, stop_above, &climb, true);
    }
    bm_queues_next_phase(&node->queues);
}

void bm_bundle_down(struct bm_node *node, int top)
{
    const struct bm_routing *routing = node->routing;
    int above = routing->next_hop[top];
    if (routing->rank != top) {
        get_from(node, above);
        bm_streams_run(node, true);
    }
    if (bm_has_children(&node->queues, top)) {
        for (int i = 0; i < routing->neighbour_count; i++)
            node->streams[routing->neighbours[i]].is_sending =
                routing->neighbours[i] != routing->rank && routing->neighbours[i] != above;
        bm_bundle_swap(node, stop_below, routing, true);
    }
    bm_queues_next_phase(&node->queues);
}
