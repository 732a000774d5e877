#include "coll/node/streams.h"

/* Chunk number index of every stream; a step for each round. */
struct pass {
    uint64_t first_step;
    size_t index;
    bool is_one_way;
    bool has_more;
};

/* Where this pass is in a stream of bytes, and in *size how much it moves. */
static size_t locate_chunk(struct pass *pass, size_t bytes, size_t *size, bool *has_more)
{
    size_t chunk = pass->is_one_way ? bm_one_way_chunk_size(bytes, 1) : BM_CHUNK;
    size_t at = pass->index * chunk;
    *size = bm_bytes_within(bytes, at, chunk);
    *has_more = at + *size < bytes;
    pass->has_more |= *has_more;
    return at;
}

static uint64_t step_with(const struct bm_queues *queues, const struct pass *pass, int peer)
{
    int round = queues->rank + peer;
    return pass->first_step + (uint64_t) (round < queues->size ? round : round - queues->size);
}

/* Post for the active ranks from start on, and give where that stopped. It stops short of needing
 * the room of one of these posts again: its reader could be waiting likewise. */
static int send_chunks(struct bm_node *node, struct pass *pass, int start, int count)
{
    size_t posted = 0;
    uint64_t slots = 0;
    for (int i = start; i < count; i++) {
        int peer = node->active_peers[i];
        struct bm_stream *stream = &node->streams[peer];
        if (!stream->is_sending)
            continue;
        bool has_more;
        size_t size, at = locate_chunk(pass, stream->send_bytes, &size, &has_more);
        uint64_t step = step_with(&node->queues, pass, peer),
                 slot = (uint64_t) 1 << bm_slot_of(step);
        if (posted + size > BM_CHUNK || slots & slot)
            return i;
        posted += size;
        slots |= slot;
        bm_post_with_metadata(node, step, size ? stream->in + at : NULL, size, peer,
                              stream->send_bytes);
        stream->is_sending = has_more;
    }
    return count;
}

static void receive_chunk(struct bm_node *node, struct pass *pass, int peer)
{
    struct bm_queues *queues = &node->queues;
    struct bm_stream *stream = &node->streams[peer];
    if (!stream->is_receiving)
        return;
    uint64_t step = step_with(queues, pass, peer), bytes = 0;
    size_t size, at = locate_chunk(pass, stream->receive_bytes, &size, &stream->is_receiving);
    const char *data = peer == queues->rank
                           ? stream->in + at
                           : bm_queue_read_with_metadata(queues, peer, step, size, &bytes);
    if (stream->out) {
        bm_copy_to_result(node, stream->out + at, data, bm_bytes_within(stream->room, at, size),
                          stream->receive_bytes * (size_t) queues->size);
    } else if (peer != queues->rank && !bm_queues_have_failed(queues)) {
        if (pass->index == 0) {
            stream->at = node->held.size;
            stream->receive_bytes = bm_bundle_grow(node, &node->held, bytes) ? bytes : 0;
            locate_chunk(pass, stream->receive_bytes, &size, &stream->is_receiving);
        }
        if (size > 0)
            bm_copy(node, node->held.data + stream->at + at, data, size);
    }
    if (peer != queues->rank)
        bm_queue_finish(queues, step);
}

void bm_streams_run(struct bm_node *node, bool is_one_way)
{
    struct bm_queues *queues = &node->queues;
    int count = 0;
    for (int round = 0; round < queues->size; round++) {
        int peer = bm_partner(queues->rank, queues->size, round);
        if (peer != queues->rank &&
            (node->streams[peer].is_sending || node->streams[peer].is_receiving))
            node->active_peers[count++] = peer;
    }
    for (struct pass pass = {queues->step + 1, 0, is_one_way, true}; pass.has_more; pass.index++) {
        pass.has_more = false;
        int start = 0;
        do {
            int end = send_chunks(node, &pass, start, count);
            /* Its own chunk, while the posts are on their way. */
            if (end == count)
                receive_chunk(node, &pass, queues->rank);
            for (; start < end; start++)
                receive_chunk(node, &pass, node->active_peers[start]);
        } while (start < count);
        pass.first_step += (uint64_t) queues->size;
    }
}

/* ---- Blocks ---- */

void bm_block_copy_own(struct bm_node *node, const struct bm_task *task)
{
    int comm_rank = bm_own_comm_rank(node);
    if (task->flow != BM_FLOW_ALL_TO_ALL && comm_rank != task->root)
        return;
    struct bm_part *in = &node->ins[comm_rank], *out = &node->outs[comm_rank];
    if (in->bytes > BM_STAGED_BLOCK && task->wants_messages)
        in->delivery = BM_BY_MESSAGE;
    bm_block_accept(node, out, bm_block_announce(node, in, BM_PIPELINE_FROM - 1, true), in->data);
}

/* The block that streams to or from a rank, if there is one. */
static struct bm_part *streamed_block(const struct bm_node *node, struct bm_part *list,
                                      struct bm_rank_range peers, int rank)
{
    int comm_rank = node->routing->comm_ranks[rank];
    return bm_is_among(peers, comm_rank) && list[comm_rank].delivery == BM_BY_STREAM
               ? &list[comm_rank]
               : NULL;
}

static void leave_to_message(struct bm_node *node, struct bm_part *block)
{
    block->delivery = BM_BY_MESSAGE;
    node->queues.call_flags |= BM_HAS_MESSAGES;
}

/* Before a block over BM_STAGED_BLOCK, its receiver says whether it wants a message. The host would
 * wait for it too. */
void bm_stream_blocks(struct bm_node *node, const struct bm_task *task)
{
    if (!node->has_streams)
        return;
    node->has_streams = false;
    struct bm_queues *queues = &node->queues;
    int self = queues->rank, comm_rank = bm_own_comm_rank(node), size = node->routing->layout->size;
    struct bm_rank_range targets = bm_targets(task->flow, task->root, comm_rank, size);
    struct bm_rank_range sources = bm_sources(task->flow, task->root, comm_rank, size);
    uint64_t step = bm_queue_begin(queues);

    bool must_answer = false;
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_part *block = streamed_block(node, node->outs, sources, rank);
        bool is_long = block && rank != self && block->sent > BM_STAGED_BLOCK;
        must_answer |= is_long;
        if (is_long && task->wants_messages)
            leave_to_message(node, block);
        else if (block)
            node->streams[rank] =
                (struct bm_stream){.out = block->bytes ? block->data : node->scratch,
                                   .receive_bytes = block->sent,
                                   .room = block->bytes,
                                   .is_receiving = true};
    }
    if (must_answer) {
        queues->may_spill = false;
        bm_post_with_metadata(node, step, NULL, 0, BM_TO_ALL, task->wants_messages);
    }
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_part *block = streamed_block(node, node->ins, targets, rank);
        uint64_t wants_message = false;
        if (block && rank != self && block->bytes > BM_STAGED_BLOCK) {
            queues->may_spill = false;
            bm_queue_read_with_metadata(queues, rank, step, 0, &wants_message);
        }
        if (wants_message) {
            leave_to_message(node, block);
        } else if (block) {
            node->streams[rank].in = block->data;
            node->streams[rank].send_bytes = block->bytes;
            node->streams[rank].is_sending = rank != self;
        }
    }
    bm_queue_finish(queues, step);
    bm_streams_run(node, bm_is_one_way(task->flow));
}
