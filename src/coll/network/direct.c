/* A gather or a scatter in which each rank exchanges data only with the root: through the queues on
 * the root's node, and by messages from other nodes. Rules files call it "flat".
 *
 * It is for MPI_Gatherv and MPI_Scatterv. The MPI libraries also run those this way, so that the
 * other ranks wait only for the root and never for each other, and programs come to rely on that.
 * Each block travels as a bundle of one entry, so that the receiver learns the size that was sent.
 *
 * node->ins and node->outs are the blocks that this rank sends and receives, by rank in the
 * communicator. */
#include "coll/network/algorithms.h"
#include "coll/node/bundle.h"
#include "coll/node/streams.h"

/* The longest block whose data travels in its bundle. The data of a longer one follows later. */
static size_t limit_of(struct bm_transport *transport, const struct bm_task *task)
{
    return bm_bundle_limit(transport->node->routing->layout, task->flow,
                           transport->members->traits.ranks);
}

/* Send one block, as a bundle of one entry, to a rank on another node. to is that rank's number in
 * the communicator. */
static void send_block(struct bm_transport *transport, const struct bm_task *task, int to)
{
    struct bm_node *node = transport->node;
    struct bm_rank_block *block = &node->ins[to];
    node->held.size = 0;
    bm_bundle_add(node, to, bm_block_announce(node, block, limit_of(transport, task), false),
                  block->data);
    bm_transport_send_bundle(transport, 0, to, node->held.data, node->held.size);
    bm_transport_wait(transport);
}

/* A bm_next_hop_fn that sends each entry straight to its receiver. context is the routing. */
static int next_hop_in_node(const void *context, int to)
{
    return bm_local_rank(context, to);
}

void bm_direct(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    const struct bm_routing *routing = node->routing;
    int self = bm_own_comm_rank(node), size = routing->layout->size;
    struct bm_rank_range targets = bm_targets(task->flow, task->root, self, size);
    struct bm_rank_range sources = bm_sources(task->flow, task->root, self, size);

    /* Send the blocks for other nodes, whose ranks have no local rank here. */
    for (int to = targets.first; to < targets.end; to++)
        if (node->ins[to].bytes > 0 && bm_local_rank(routing, to) < 0)
            send_block(transport, task, to);

    /* Exchange the blocks inside this node. */
    node->held.size = 0;
    for (int rank = 0; rank < routing->size; rank++) {
        int comm_rank = routing->comm_ranks[rank];
        struct bm_rank_block *block = &node->ins[comm_rank];
        struct bm_stream *stream = &node->streams[rank];
        stream->is_sending =
            comm_rank != self && bm_is_among(targets, comm_rank) && block->bytes > 0;
        stream->is_receiving =
            comm_rank != self && bm_is_among(sources, comm_rank) && node->outs[comm_rank].bytes > 0;
        if (stream->is_sending)
            bm_bundle_add(node, comm_rank,
                          bm_block_announce(node, block, limit_of(transport, task), true),
                          block->data);
    }
    bm_bundle_swap(node, next_hop_in_node, routing, true);
    bm_queues_next_phase(&node->queues);

    /* Receive the blocks from other nodes. */
    for (int from = sources.first; from < sources.end; from++)
        if (node->outs[from].bytes > 0 && bm_local_rank(routing, from) < 0)
            bm_transport_receive_bundle(transport, node, from);
    bm_block_copy_own(node, task);
    bm_bundle_unpack(node, task);
}
