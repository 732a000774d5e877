/* Staging: copying the buffers that are not plain into contiguous memory for the algorithm, and
 * copying the result back.
 *
 * Only its own rank knows that a buffer has gaps or is in GPU memory, yet all ranks must take the
 * same path. So a rank with a small buffer of that kind has the MPI copy it, and takes part as
 * usual. In a gather, a scatter or an all-to-all, its long blocks go as the MPI's messages. Before
 * any other large call, call.c has the ranks agree on whether all buffers are plain. */
#include "coll/call/steps.h"
#include "coll/node/bundle.h"

/* ---- Block by block ---- */

/* Returns how many bytes the staging copy reserves for rank's block, which has that many bytes. A
 * block that is longer than its room goes as a message. */
static size_t room_for(const struct bm_call *call, bool is_out, int rank, size_t bytes)
{
    const struct bm_coll_state *state = call->state;
    if (!bm_is_pairwise(call->collective))
        return bytes;
    size_t max_bytes = bm_local_rank(state->node.routing, rank) >= 0
                           ? BM_STAGED_BLOCK
                           : bm_bundle_limit(state->node.routing, call->task.flow);
    if (is_out)
        return bm_min(bytes, max_bytes);
    return bytes <= max_bytes && call->in.bytes < state->large_call_from ? bytes : 0;
}

/* Allocate a staging copy for a buffer that is not plain, point the node's list of blocks into it,
 * and return it. Input blocks are packed here, except in a reduction. */
static char *copy_blocks(const struct bm_call *call, bool is_out)
{
    struct bm_rank_block *list = is_out ? call->state->node.outs : call->state->node.ins;
    struct bm_rank_range peers = bm_peer_range(call, is_out);
    size_t total = 0;
    for (int rank = peers.first; rank < peers.end; rank++)
        total += room_for(call, is_out, rank, list[rank].bytes);
    char *copy = bm_allocate(&call->state->node.queues, total), *next = copy;
    for (int rank = peers.first; copy && rank < peers.end; rank++) {
        size_t room = room_for(call, is_out, rank, list[rank].bytes);
        list[rank].data = next;
        next += room;
        if (!is_out && room < list[rank].bytes) {
            list[rank].delivery = BM_BY_MESSAGE;
        } else if (!is_out && room > 0 && !bm_collectives[call->collective].reduces) {
            struct bm_buffer block = bm_block_of(call, false, rank);
            bm_buffer_pack(&block, list[rank].data, &call->state->transport);
        }
    }
    return copy;
}

static void unpack_blocks(const struct bm_call *call)
{
    struct bm_rank_range peers = bm_peer_range(call, true);
    for (int rank = peers.first; rank < peers.end; rank++) {
        const struct bm_rank_block *part = &call->state->node.outs[rank];
        size_t bytes =
            bm_is_pairwise(call->collective) ? bm_min(part->sent, part->bytes) : part->bytes;
        if (part->delivery != BM_BY_MESSAGE && bytes > 0) {
            struct bm_buffer block = bm_block_of(call, true, rank);
            bm_buffer_unpack(&block, part->data, bytes, &call->state->transport);
        }
    }
}

/* ---- Whole buffers ---- */

/* In an allgather, first move this rank's block to its place in the result if it is shorter than
 * the others expect, or if it lies inside the receive buffer. MPICH and Open MPI do the same. A
 * block that is too long would be truncated on every rank, so it fails the call on all. */
static void place_own_block(struct bm_call *call)
{
    struct bm_node *node = &call->state->node;
    struct bm_task *task = &call->task;
    struct bm_rank_block own = bm_rank_block_of(task, node->outs, task->out, call->record->rank);
    size_t sent = call->in.bytes;
    if (sent > own.bytes)
        bm_queues_fail(&node->queues, MPI_ERR_TRUNCATE);
    if (bm_queues_have_failed(&node->queues) ||
        (sent == own.bytes && (size_t) (task->in - bm_buffer_data(&call->out)) >= call->out.bytes))
        return;
    if (call->out_copy && sent < own.bytes) {
        struct bm_buffer block = bm_block_of(call, true, call->record->rank);
        bm_buffer_pack(&block, own.data, &call->state->transport);
    }
    if (sent > 0 && own.data && task->in)
        memmove(own.data, task->in, sent);
    task->in = own.data;
}

void bm_stage_in(struct bm_call *call)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    struct bm_queues *queues = &call->state->node.queues;
    const struct bm_buffer *in = &call->in, *out = &call->out;
    bool is_pairwise = bm_is_pairwise(call->collective), varies = bm_blocks_vary(call->collective);
    /* In place, the result of a reduce-scatter would overwrite input that is still needed. */
    bool copies_out = !out->is_plain || (row->reduces && row->send && call->is_in_place);
    /* A broadcast that is served cannot fill more than this of a buffer that is not plain, since a
     * larger one would go to the MPI. */
    size_t max_bytes = call->collective == BM_BCAST ? call->state->large_call_from : SIZE_MAX;
    struct bm_task *task = &call->task;
    *task = (struct bm_task){.bytes = !varies     ? call->bytes
                                      : row->send ? in->longest
                                                  : out->longest,
                             .room = out->bytes ? out->bytes : SIZE_MAX,
                             .root = call->args->root,
                             .flow = row->flow,
                             .is_listed = is_pairwise || varies,
                             .wants_messages = !out->is_plain,
                             .collective = call->collective};
    if (!in->is_plain)
        call->in_copy = is_pairwise || (varies && row->send) ? copy_blocks(call, false)
                                                             : bm_allocate(queues, in->bytes);
    if (call->in_copy && !is_pairwise)
        bm_buffer_pack(in, call->in_copy, &call->state->transport);
    if (copies_out)
        call->out_copy = task->is_listed && !row->reduces
                             ? copy_blocks(call, true)
                             : bm_allocate(queues, bm_min(out->bytes, max_bytes));
    task->in = in->is_plain ? bm_buffer_data(in) : call->in_copy;
    task->out = copies_out ? call->out_copy : bm_buffer_data(out);
    if (row->receive && !is_pairwise && !bm_queues_have_failed(queues))
        place_own_block(call);
}

void bm_stage_out(struct bm_call *call)
{
    size_t max_bytes = call->collective == BM_BCAST ? call->state->node.sent : SIZE_MAX;
    if (call->out_copy && call->task.is_listed && !bm_collectives[call->collective].reduces)
        unpack_blocks(call);
    else if (call->out_copy)
        bm_buffer_unpack(&call->out, call->out_copy, bm_min(call->out.bytes, max_bytes),
                         &call->state->transport);
    if (call->in_copy || call->out_copy) {
        bm_transport_free_buffer(&call->state->transport, call->in_copy);
        bm_transport_free_buffer(&call->state->transport, call->out_copy);
    }
    call->in_copy = call->out_copy = NULL;
}
