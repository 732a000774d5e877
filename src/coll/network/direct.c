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

void bm_direct(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    const struct bm_routing *routing = node->routing;
    struct bm_rank_range sources =
        bm_sources(task->flow, task->root, bm_own_comm_rank(node), routing->layout->size);
    bm_bundle_pack(node, task, true);

    /* Send each entry for another node, from a copy that has room for a header before it. */
    const struct bm_bundle_entry *entry;
    for (size_t start = 0, end = 0; (entry = bm_bundle_next(node, &end)); start = end) {
        int rank = bm_local_rank(routing, entry->to);
        if (rank >= 0) {
            node->streams[rank].is_sending = true;
        } else {
            const char *copy = bm_fill_outbox(node, entry, end - start);
            bm_transport_send_with_header(transport, 0, entry->to, BM_TAG_BUNDLE, copy, end - start,
                                          false);
            bm_transport_wait(transport);
        }
    }

    /* Exchange the entries inside this node. */
    for (int rank = 0; rank < routing->size; rank++) {
        int from = routing->comm_ranks[rank];
        node->streams[rank].is_receiving =
            rank != routing->rank && bm_is_among(sources, from) && node->outs[from].bytes > 0;
    }
    bm_bundle_swap(node, bm_hop_to_receiver, routing, true);
    bm_queues_next_phase(&node->queues);

    /* Receive the entries from other nodes. */
    for (int from = sources.first; from < sources.end; from++)
        if (node->outs[from].bytes > 0 && bm_local_rank(routing, from) < 0)
            bm_transport_receive_bundle(transport, from);
    bm_bundle_unpack(node, task);
}
