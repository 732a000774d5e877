/* Moves the blocks that an algorithm has left to the MPI's point-to-point messages. They go
 * straight from one rank's buffer to another's, with the program's own datatypes. */
#include <limits.h>
#include <stdlib.h>

#include "coll/call/steps.h"
#include "coll/node/streams.h"

/* The number of partners with which a rank has transfers in progress at once. */
#define BATCH 64

static MPI_Count count_of(const struct bm_buffer *block)
{
    return block->bytes ? (MPI_Count) (block->bytes / block->element) : 0;
}

/* Start the send to rank, the receive from it, or both, as transfers index and index + 1. If both
 * use the same memory, as with MPI_IN_PLACE, the blocks are swapped at once.
 *
 * A block that is too long is received into a temporary buffer and thrown away. Otherwise the MPI
 * would report the truncation to the error handler of our private communicator, not to that of the
 * program's. Returns that buffer for the caller to free, or NULL. */
static void *transfer_blocks(const struct bm_call *call, int index, int rank, bool sends,
                             bool receives)
{
    struct bm_transport *transport = &call->state->transport;
    const struct bm_rank_block *part = &call->state->node.outs[rank];
    struct bm_buffer in = sends ? bm_block_of(call, false, rank) : (struct bm_buffer){0};
    struct bm_buffer out = receives ? bm_block_of(call, true, rank) : (struct bm_buffer){0};
    void *temporary = NULL;
    if (receives && part->sent > part->bytes) {
        if (part->sent > INT_MAX || !(temporary = malloc(part->sent)))
            bm_queues_fail(transport->queues, MPI_ERR_TRUNCATE);
        out = (struct bm_buffer){temporary, MPI_PACKED, 1, .bytes = part->sent};
    } else if (sends && receives && in.address == out.address &&
               (call->is_in_place || in.type == out.type)) {
        if (rank != call->record->rank)
            bm_transport_swap(transport, rank, in.address, count_of(&in), in.type);
        return NULL;
    }
    if (receives)
        bm_transport_receive(transport, index, rank, BM_TAG_BLOCK, out.address, count_of(&out),
                             out.type);
    if (sends)
        bm_transport_send(transport, index + 1, rank, BM_TAG_BLOCK, in.address, count_of(&in),
                          in.type, false);
    return temporary;
}

void bm_move_by_message(const struct bm_call *call)
{
    const struct bm_node *node = &call->state->node;
    enum bm_flow flow = bm_collectives[call->collective].flow;
    int self = call->record->rank, size = call->record->size;
    struct bm_rank_range targets = bm_peer_range(call, false), sources = bm_peer_range(call, true);
    bool has_one_peer = flow != BM_FLOW_ALL_TO_ALL && self != call->args->root;
    void *temporary[BATCH];
    /* Look for the notice of a fault first. A sender that has given up may have freed its block. */
    bm_transport_progress(&call->state->transport);
    if (bm_queues_check(call->state->transport.queues))
        return;
    for (int round = 0, rounds = has_one_peer ? 1 : size; round < rounds;) {
        int count = 0;
        for (; round < rounds && count < BATCH; round++) {
            int rank = has_one_peer ? call->args->root : bm_partner(self, size, round);
            bool sends = bm_is_among(targets, rank) && node->ins[rank].delivery == BM_BY_MESSAGE;
            bool receives =
                bm_is_among(sources, rank) && node->outs[rank].delivery == BM_BY_MESSAGE;
            if (!sends && !receives)
                continue;
            temporary[count] = transfer_blocks(call, 2 * count, rank, sends, receives);
            count++;
        }
        bm_transport_wait(&call->state->transport);
        while (count > 0)
            free(temporary[--count]);
    }
}
