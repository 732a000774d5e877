/* Gather, scatter and all-to-all. One rank of each node, the root on its own, sends another node a
 * single bundle. The caller then moves the long blocks, of which the bundles hold only notes. */
#include "coll/network/algorithms.h"
#include "coll/node/bundle.h"

/* The most nodes below one in the tree of a gather or a scatter, and that one deals with at once in
 * an all-to-all. */
#define RADIX 8
#define BATCH 32

/* Nodes are numbered from the root's in a tree, and from the caller's in an all-to-all. */
struct numbering {
    const struct bm_layout *layout;
    struct bm_location root;
    int own;
    int first, count; /* the places that the caller deals with */
};

static int number_of(const struct numbering *numbering, int node)
{
    return node - numbering->root.node +
           (node < numbering->root.node ? numbering->layout->node_count : 0);
}

static int leader_at(const struct numbering *numbering, int number)
{
    int node = (number + numbering->root.node) % numbering->layout->node_count;
    return bm_layout_rank(numbering->layout, node, number == 0 ? numbering->root.local : 0);
}

static struct numbering number_and_pack(struct bm_transport *transport, const struct bm_task *task,
                                        int root)
{
    struct bm_node *node = transport->node;
    const struct bm_layout *layout = node->routing->layout;
    struct numbering numbering = {.layout = layout, .root = bm_layout_locate(layout, root)};
    numbering.own = number_of(&numbering, node->routing->node);
    numbering.first = numbering.own * RADIX + 1;
    numbering.count =
        (int) bm_bytes_within((size_t) layout->node_count, (size_t) numbering.first, RADIX);
    bm_bundle_pack(node, task,
                   bm_bundle_limit(layout, task->flow, transport->members->traits.ranks));
    return numbering;
}

static int local_leader(const struct numbering *numbering)
{
    return numbering->own == 0 ? numbering->root.local : 0;
}

void bm_bundles_gather(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(transport, task, task->root);
    bm_bundle_up(node, local_leader(&numbering));
    if (node->queues.rank == local_leader(&numbering)) {
        for (int i = 0; i < numbering.count; i++)
            bm_transport_receive_bundle(transport, node,
                                        leader_at(&numbering, numbering.first + i));
        if (numbering.own > 0 && bm_bundle_grow(node, &node->held, 0)) {
            bm_transport_send_bundle(transport, 0,
                                     leader_at(&numbering, (numbering.own - 1) / RADIX),
                                     node->held.data, node->held.size);
            bm_transport_wait(transport);
            node->held.size = 0;
        }
    }
    bm_bundle_unpack(node, task);
}

static int hop_of(const struct numbering *numbering, int number)
{
    return number >= numbering->first && number < numbering->first + numbering->count
               ? number - numbering->first
               : -1;
}

static int hop_to_child(const void *context, int to)
{
    const struct numbering *numbering = context;
    int number = number_of(numbering, bm_layout_locate(numbering->layout, to).node);
    while (number >= numbering->first + RADIX)
        number = (number - 1) / RADIX;
    return hop_of(numbering, number);
}

static void send_bundles(struct bm_transport *transport, const struct numbering *numbering,
                         bm_next_hop_fn *next_hop_of)
{
    struct bm_stream hops[BATCH];
    bm_bundle_sort(transport->node, next_hop_of, numbering, hops, numbering->count);
    for (int i = 0; i < numbering->count; i++)
        bm_transport_send_bundle(transport, i, leader_at(numbering, numbering->first + i),
                                 hops[i].in, hops[i].send_bytes);
}

void bm_bundles_scatter(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(transport, task, task->root);
    if (node->queues.rank == local_leader(&numbering)) {
        if (numbering.own > 0)
            bm_transport_receive_bundle(transport, node,
                                        leader_at(&numbering, (numbering.own - 1) / RADIX));
        send_bundles(transport, &numbering, hop_to_child);
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, local_leader(&numbering));
    bm_bundle_unpack(node, task);
}

static int hop_to_node(const void *context, int to)
{
    const struct numbering *numbering = context;
    return hop_of(numbering, number_of(numbering, bm_layout_locate(numbering->layout, to).node));
}

void bm_bundles_alltoall(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(transport, task, node->routing->comm_ranks[0]);
    int nodes = numbering.layout->node_count;
    bool is_long = node->held.size > BM_CHUNK;
    bm_bundle_up(node, 0);
    transport->naps = is_long && node->queues.waiter.crowded && node->queues.rank != 0;
    for (numbering.first = 1; node->queues.rank == 0 && numbering.first < nodes;
         numbering.first += BATCH) {
        numbering.count = (int) bm_bytes_within((size_t) nodes, (size_t) numbering.first, BATCH);
        send_bundles(transport, &numbering, hop_to_node);
        for (int i = 0; i < numbering.count; i++)
            bm_transport_receive_bundle(transport, node,
                                        leader_at(&numbering, nodes - numbering.first - i));
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, 0);
    transport->naps = false;
    bm_bundle_unpack(node, task);
}
