/* Gather, scatter and all-to-all. One rank of each node, the root on its own, sends another node a
 * single bundle. The caller then moves the long blocks, of which the bundles hold only notes. */
#include "coll/network/algorithms.h"
#include "coll/node/bundle.h"

/* The most nodes below one in the tree of a gather or a scatter, and that one deals with at once in
 * an all-to-all. */
#define RADIX 8
#define BATCH 32

/* Nodes are numbered from the root's in a tree, and from the caller's in an all-to-all. */
struct places {
    const struct bm_layout *layout;
    struct bm_location root;
    int own;
    int first, count; /* the places that the caller deals with */
};

static int place_of(const struct places *places, int node)
{
    return node - places->root.node + (node < places->root.node ? places->layout->node_count : 0);
}

static int head_of(const struct places *places, int place)
{
    int node = (place + places->root.node) % places->layout->node_count;
    return bm_layout_rank(places->layout, node, place == 0 ? places->root.local : 0);
}

static struct places start(struct bm_transport *transport, const struct bm_task *task, int root)
{
    struct bm_node *node = transport->node;
    const struct bm_layout *layout = node->routing->layout;
    struct places places = {.layout = layout, .root = bm_layout_locate(layout, root)};
    places.own = place_of(&places, node->routing->node);
    places.first = places.own * RADIX + 1;
    places.count = (int) bm_bytes_within((size_t) layout->node_count, (size_t) places.first, RADIX);
    bm_bundle_pack(node, task,
                   bm_bundle_limit(layout, task->flow, transport->members->traits.ranks));
    return places;
}

static int top_of(const struct places *places)
{
    return places->own == 0 ? places->root.local : 0;
}

void bm_bundles_gather(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct places places = start(transport, task, task->root);
    bm_bundle_up(node, top_of(&places));
    if (node->queues.rank == top_of(&places)) {
        for (int i = 0; i < places.count; i++)
            bm_transport_receive_bundle(transport, node, head_of(&places, places.first + i));
        if (places.own > 0 && bm_bundle_grow(node, &node->held, 0)) {
            bm_transport_send_bundle(transport, 0, head_of(&places, (places.own - 1) / RADIX),
                                     node->held.data, node->held.size);
            bm_transport_wait(transport);
            node->held.size = 0;
        }
    }
    bm_bundle_unpack(node, task);
}

static int stop_at(const struct places *places, int place)
{
    return place >= places->first && place < places->first + places->count ? place - places->first
                                                                           : -1;
}

static int child_toward(const void *context, int to)
{
    const struct places *places = context;
    int place = place_of(places, bm_layout_locate(places->layout, to).node);
    while (place >= places->first + RADIX)
        place = (place - 1) / RADIX;
    return stop_at(places, place);
}

static void deal(struct bm_transport *transport, const struct places *places,
                 bm_next_hop_fn *stop_of)
{
    struct bm_stream stops[BATCH];
    bm_bundle_sort(transport->node, stop_of, places, stops, places->count);
    for (int i = 0; i < places->count; i++)
        bm_transport_send_bundle(transport, i, head_of(places, places->first + i), stops[i].in,
                                 stops[i].sends);
}

void bm_bundles_scatter(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct places places = start(transport, task, task->root);
    if (node->queues.rank == top_of(&places)) {
        if (places.own > 0)
            bm_transport_receive_bundle(transport, node,
                                        head_of(&places, (places.own - 1) / RADIX));
        deal(transport, &places, child_toward);
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, top_of(&places));
    bm_bundle_unpack(node, task);
}

static int node_of(const void *context, int to)
{
    const struct places *places = context;
    return stop_at(places, place_of(places, bm_layout_locate(places->layout, to).node));
}

void bm_bundles_alltoall(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct places places = start(transport, task, node->routing->comm_ranks[0]);
    int nodes = places.layout->node_count;
    bool is_long = node->held.size > BM_CHUNK;
    bm_bundle_up(node, 0);
    transport->naps = is_long && node->queues.waiter.crowded && node->queues.rank != 0;
    for (places.first = 1; node->queues.rank == 0 && places.first < nodes; places.first += BATCH) {
        places.count = (int) bm_bytes_within((size_t) nodes, (size_t) places.first, BATCH);
        deal(transport, &places, node_of);
        for (int i = 0; i < places.count; i++)
            bm_transport_receive_bundle(transport, node,
                                        head_of(&places, nodes - places.first - i));
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, 0);
    transport->naps = false;
    bm_bundle_unpack(node, task);
}
