/* Packs, sorts and unpacks bundles, and moves them up and down the node's tree. See bundle.h. */
#include "coll/node/bundle.h"

#include "coll/node/streams.h"

/* A block longer than this is worth a post of its own inside a node, or a message of its own
 * between nodes. */
#define MAX_BLOCK_IN_NODE 512
#define MAX_BLOCK_BETWEEN_NODES ((size_t) 8 << 10)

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
    /* Clear the padding. */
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

size_t bm_bundle_limit(const struct bm_routing *routing, enum bm_flow flow)
{
    size_t blocks = (size_t) routing->layout->size;
    if (routing->layout->node_count == 1)
        return bm_min(MAX_BLOCK_IN_NODE, BM_MAX_BUNDLED / blocks);
    blocks *= flow == BM_FLOW_ALL_TO_ALL ? (size_t) routing->most_ranks : 1;
    return bm_min(MAX_BLOCK_BETWEEN_NODES, BM_MAX_BUNDLED / blocks);
}

void bm_bundle_pack(struct bm_node *node, const struct bm_task *task, bool may_stream)
{
    const struct bm_routing *routing = node->routing;
    int self = bm_own_comm_rank(node);
    struct bm_rank_range targets = bm_targets(task->flow, task->root, self, routing->layout->size);
    size_t limit = bm_bundle_limit(routing, task->flow);
    node->held.size = 0;
    for (int to = targets.first; to < targets.end; to++) {
        struct bm_rank_block *block = &node->ins[to];
        bool streams = may_stream && bm_local_rank(routing, to) >= 0;
        if (to != self && block->bytes > 0)
            bm_bundle_add(node, to, bm_block_announce(node, block, limit, streams), block->data);
    }
    bm_block_copy_own(node, task);
}

void bm_bundle_unpack(struct bm_node *node, const struct bm_task *task)
{
    size_t at = 0;
    for (const struct bm_bundle_entry *entry; (entry = bm_bundle_next(node, &at));)
        if (entry->to == bm_own_comm_rank(node))
            bm_block_accept(node, &node->outs[entry->from], entry->metadata,
                            (const char *) (entry + 1));
    bm_stream_blocks(node, task);
}

int bm_hop_to_receiver(const void *context, int to)
{
    int rank = bm_local_rank(context, to);
    return rank == ((const struct bm_routing *) context)->rank ? -1 : rank;
}

void bm_bundle_sort(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    struct bm_stream *hops, int count)
{
    const struct bm_bundle_entry *entry;
    /* Count the bytes for each hop. */
    for (int hop = 0; hop < count; hop++)
        hops[hop].send_bytes = 0;
    size_t total = (size_t) count * BM_HEADER_ROOM, kept = 0;
    for (size_t at = 0; (entry = bm_bundle_next(node, &at));) {
        int hop = next_hop_of(context, entry->to);
        if (hop >= 0) {
            hops[hop].send_bytes += entry_size(entry->metadata);
            total += entry_size(entry->metadata);
        }
    }
    /* Give each hop its range of the outbox. */
    const char *next = bm_fill_outbox(node, NULL, total);
    for (int hop = 0; hop < count; hop++) {
        hops[hop].in = next ? next + BM_HEADER_ROOM : NULL;
        next = next ? hops[hop].in + hops[hop].send_bytes : NULL;
        hops[hop].send_bytes = 0;
    }
    /* Move the entries there, and close the gaps between those that are kept. */
    for (size_t at = 0; (entry = bm_bundle_next(node, &at));) {
        int hop = next_hop_of(context, entry->to);
        size_t size = entry_size(entry->metadata), *end = hop < 0 ? &kept : &hops[hop].send_bytes;
        memmove((hop < 0 ? node->held.data : (char *) hops[hop].in) + *end, entry, size);
        *end += size;
    }
    node->held.size = kept;
}

void bm_bundle_swap(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    bool is_one_way)
{
    bm_bundle_sort(node, next_hop_of, context, node->streams, node->queues.size);
    if (node->outbox.size > bm_longest_stream(node))
        bm_queues_fail(&node->queues, BM_NO_MEMORY);
    for (int rank = 0; rank < node->queues.size; rank++) {
        node->streams[rank].out = NULL;
        node->streams[rank].receive_bytes = 0;
    }
    bm_streams_run(node, is_one_way);
}

/* ---- Along the tree ---- */

void bm_bundle_up(struct bm_node *node, int top)
{
    const struct bm_routing *routing = node->routing;
    int parent = routing->next_hop[top];
    for (int i = 0; i < routing->neighbour_count; i++)
        if (routing->neighbours[i] != routing->rank && routing->neighbours[i] != parent)
            node->streams[routing->neighbours[i]] = (struct bm_stream){.is_receiving = true};
    bm_streams_run(node, true);
    if (routing->rank != top) {
        if (node->held.size > bm_longest_stream(node))
            bm_queues_fail(&node->queues, BM_NO_MEMORY);
        node->streams[parent] =
            (struct bm_stream){node->held.data, .send_bytes = node->held.size, .is_sending = true};
        bm_streams_run(node, true);
    }
    bm_queues_next_phase(&node->queues);
}

static int next_hop_down(const void *context, int to)
{
    const struct bm_routing *routing = context;
    int next = routing->next_hop[bm_local_rank(routing, to)];
    return next == routing->rank ? -1 : next;
}

void bm_bundle_down(struct bm_node *node, int top)
{
    const struct bm_routing *routing = node->routing;
    int parent = routing->next_hop[top];
    if (routing->rank != top) {
        node->held.size = 0;
        node->streams[parent] = (struct bm_stream){.is_receiving = true};
        bm_streams_run(node, true);
    }
    if (bm_has_children(&node->queues, top)) {
        for (int i = 0; i < routing->neighbour_count; i++)
            node->streams[routing->neighbours[i]].is_sending =
                routing->neighbours[i] != routing->rank && routing->neighbours[i] != parent;
        bm_bundle_swap(node, next_hop_down, routing, true);
    }
    bm_queues_next_phase(&node->queues);
}
