/* Moves the blocks that an algorithm has left to the MPI's point-to-point messages. They go
 * straight from one rank's buffer to another's, with the program's own datatypes. */
#include <limits.h>
#include <stdlib.h>

#include "coll/call/steps.h"
#include "coll/node/streams.h"

/* The number of partners with which a rank has transfers in progress at once. */
#define BATCH 64

struct batch {
    const struct bm_call *call;
    struct bm_transport *transport;
    int count;
    void *discarded[BATCH]; /* temporary buffers for blocks that are too long, or NULL */
};

static void finish_batch(struct batch *batch)
{
    bm_transport_wait(batch->transport);
    while (batch->count > 0)
        free(batch->discarded[--batch->count]);
}

static MPI_Count count_of(const struct bm_buffer *block)
{
    return block->bytes ? (MPI_Count) (block->bytes / block->element) : 0;
}

/* Start to receive rank's block. One that is too long goes into a temporary buffer and is thrown
 * away. Otherwise the MPI would report the truncation to the error handler of our private
 * communicator, not to that of the program's. */
static void receive(struct batch *batch, int rank, const struct bm_rank_block *part)
{
    struct bm_buffer block;
    if (part->sent <= part->bytes) {
        block = bm_block_of(batch->call, true, rank);
    } else {
        void *room = batch->discarded[batch->count] =
            part->sent <= INT_MAX ? malloc(part->sent) : NULL;
        if (!room)
            bm_queues_fail(batch->transport->queues, MPI_ERR_TRUNCATE);
        block = (struct bm_buffer){room, MPI_PACKED, 1, .bytes = part->sent};
    }
    bm_transport_receive(batch->transport, 2 * batch->count, rank, BM_TAG_BLOCK, block.address,
                         count_of(&block), block.type);
}

/* Start the send to rank, the receive from it, or both. If both use the same memory, as with
 * MPI_IN_PLACE, the blocks are swapped at once. */
static void transfer_blocks(struct batch *batch, int rank, bool sends, bool receives)
{
    const struct bm_call *call = batch->call;
    const struct bm_rank_block *part = &call->state->node.outs[rank];
    struct bm_buffer block = sends ? bm_block_of(call, false, rank) : (struct bm_buffer){0};
    batch->discarded[batch->count] = NULL;
    if (sends && receives && part->sent <= part->bytes &&
        block.address == bm_block_of(call, true, rank).address &&
        (call->is_in_place || block.type == bm_block_of(call, true, rank).type)) {
        if (rank != call->record->rank)
            bm_transport_swap(batch->transport, rank, block.address, count_of(&block), block.type);
        return;
    }
    if (receives)
        receive(batch, rank, part);
    if (sends)
        bm_transport_send(batch->transport, 2 * batch->count + 1, rank, BM_TAG_BLOCK, block.address,
                          count_of(&block), block.type, false);
    if (++batch->count == BATCH)
        finish_batch(batch);
}

void bm_move_by_message(const struct bm_call *call)
{
    const struct bm_node *node = &call->state->node;
    enum bm_flow flow = bm_collectives[call->collective].flow;
    int self = call->record->rank, size = call->record->size;
    struct bm_rank_range targets = bm_peer_range(call, false), sources = bm_peer_range(call, true);
    bool has_one_peer = flow != BM_FLOW_ALL_TO_ALL && self != call->args->root;
    struct batch batch = {.call = call, .transport = &call->state->transport};
    for (int round = 0; round < (has_one_peer ? 1 : size); round++) {
        int rank = has_one_peer ? call->args->root : bm_partner(self, size, round);
        bool sends = bm_is_among(targets, rank) && node->ins[rank].delivery == BM_BY_MESSAGE;
        bool receives = bm_is_among(sources, rank) && node->outs[rank].delivery == BM_BY_MESSAGE;
        if (sends || receives)
            transfer_blocks(&batch, rank, sends, receives);
    }
    finish_batch(&batch);
}
