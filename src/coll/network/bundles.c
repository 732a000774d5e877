/* Gather, scatter and all-to-all between nodes, in which one message carries the short blocks of
 * many ranks as a bundle; see node/bundle.h.
 *
 * Each node has one leader, which is the root on the root's node and local rank 0 elsewhere. In a
 * gather, entries move up each node's tree to its leader, and then up a tree of the nodes to the
 * root. A scatter is the reverse. In an all-to-all, entries move up to the leader, every leader
 * sends one bundle to every other, and the entries move down to their receivers.
 *
 * For a long block, a bundle holds only the metadata. The caller of the algorithm then sends the
 * block straight from rank to rank. */
#include "coll/network/algorithms.h"
#include "coll/node/bundle.h"

/* The most children that a node has in the tree of a gather or a scatter. */
#define RADIX 8
/* The most nodes that a leader sends to at once in an all-to-all. */
#define BATCH 32

/* A numbering of the nodes that starts at the node of root and wraps round. In the tree, the
 * children of number n are the RADIX numbers from n * RADIX + 1 on. In an all-to-all, each node
 * takes its own leader as root. */
struct numbering {
    const struct bm_layout *layout;
    struct bm_location root;
    bool is_tree;     /* false in an all-to-all */
    int leader;       /* this node's, as a local rank */
    int parent;       /* the leader of this node's parent, as a rank in the communicator, or -1 */
    int first, count; /* the numbers of this node's children, or of the current batch */
};

static int number_of(const struct numbering *numbering, int node)
{
    return node - numbering->root.node +
           (node < numbering->root.node ? numbering->layout->node_count : 0);
}

/* The rank in the communicator that leads the node with number. */
static int leader_at(const struct numbering *numbering, int number)
{
    int node = (number + numbering->root.node) % numbering->layout->node_count;
    return bm_layout_rank(numbering->layout, node, number == 0 ? numbering->root.local : 0);
}

/* Pack this rank's blocks into its held bundle, and return the numbering from root. */
static struct numbering number_and_pack(struct bm_node *node, const struct bm_task *task, int root)
{
    const struct bm_layout *layout = node->routing->layout;
    struct numbering numbering = {layout, bm_layout_locate(layout, root),
                                  .is_tree = task->flow != BM_FLOW_ALL_TO_ALL};
    int own = number_of(&numbering, node->routing->node);
    numbering.leader = own == 0 ? numbering.root.local : 0;
    numbering.parent = own == 0 ? -1 : leader_at(&numbering, (own - 1) / RADIX);
    numbering.first = own * RADIX + 1;
    numbering.count =
        (int) bm_bytes_within((size_t) layout->node_count, (size_t) numbering.first, RADIX);
    /* All long blocks go as MPI messages, even inside a node. Streams would have to end before the
     * messages to other nodes could start. */
    bm_bundle_pack(node, task, false);
    return numbering;
}

void bm_bundles_gather(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(node, task, task->root);
    bm_bundle_up(node, numbering.leader);
    if (node->queues.rank == numbering.leader) {
        for (int i = 0; i < numbering.count; i++)
            bm_transport_receive_bundle(transport, leader_at(&numbering, numbering.first + i));
        /* Growing by 0 makes sure that even an empty bundle has room for its header. */
        bm_bundle_grow(node, &node->held, 0);
        bm_transport_send_with_header(transport, 0, numbering.parent, BM_TAG_BUNDLE,
                                      node->held.data, node->held.size, false);
        bm_transport_wait(transport);
    }
    bm_bundle_unpack(node, task);
}

/* The next hop towards the rank to, as an index among the count nodes from first on. In a scatter
 * it is the child whose subtree has that rank's node, or -1 for a rank on this node. In an
 * all-to-all it is that node itself, or -1 if that is not in the current batch. */
static int next_hop(const void *context, int to)
{
    const struct numbering *numbering = context;
    int number = number_of(numbering, bm_layout_locate(numbering->layout, to).node);
    while (numbering->is_tree && number >= numbering->first + RADIX)
        number = (number - 1) / RADIX;
    int hop = number - numbering->first;
    return hop >= 0 && hop < numbering->count ? hop : -1;
}

/* Start to send each of the count nodes from first on a bundle of the held entries that go its
 * way. */
static void send_bundles(struct bm_transport *transport, const struct numbering *numbering)
{
    struct bm_stream hops[BATCH];
    bm_bundle_sort(transport->node, next_hop, numbering, hops, numbering->count);
    for (int i = 0; i < numbering->count; i++)
        bm_transport_send_with_header(transport, i, leader_at(numbering, numbering->first + i),
                                      BM_TAG_BUNDLE, hops[i].in, hops[i].send_bytes, false);
}

void bm_bundles_scatter(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(node, task, task->root);
    if (node->queues.rank == numbering.leader) {
        if (numbering.parent >= 0)
            bm_transport_receive_bundle(transport, numbering.parent);
        send_bundles(transport, &numbering);
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, numbering.leader);
    bm_bundle_unpack(node, task);
}

void bm_bundles_alltoall(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    struct numbering numbering = number_and_pack(node, task, node->routing->comm_ranks[0]);
    int nodes = numbering.layout->node_count;
    bool is_long = node->held.size > BM_CHUNK;
    bm_bundle_up(node, 0);
    transport->naps = is_long && node->queues.waiter.crowded && node->queues.rank != 0;
    /* A leader sends to the nodes at some distances ahead of it, and receives from those at the
     * same distances behind it. */
    for (numbering.first = 1; node->queues.rank == 0 && numbering.first < nodes;
         numbering.first += BATCH) {
        numbering.count = (int) bm_bytes_within((size_t) nodes, (size_t) numbering.first, BATCH);
        send_bundles(transport, &numbering);
        for (int i = 0; i < numbering.count; i++)
            bm_transport_receive_bundle(transport,
                                        leader_at(&numbering, nodes - numbering.first - i));
        bm_transport_wait(transport);
    }
    bm_bundle_down(node, 0);
    transport->naps = false;
    bm_bundle_unpack(node, task);
}
