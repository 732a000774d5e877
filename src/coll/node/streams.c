/* Runs the streams between the ranks of a node.
 *
 * The streams advance in passes, and pass k moves chunk k of every stream that is that long. A pass
 * has one step for each round of bm_partner, so both ends of a stream compute the same step for a
 * chunk, whatever other streams they have. The metadata of every post is the stream's total
 * length. */
#include "coll/node/streams.h"

/* One pass over all streams. */
struct pass {
    uint64_t first_step;
    size_t index; /* of the chunk that it moves */
    bool is_one_way;
    bool has_more; /* some stream needs another pass */
};

/* Return the offset of this pass's chunk in a stream whose length is bytes. *size gets the chunk's
 * size, and *has_more says whether another chunk follows. */
static size_t locate_chunk(struct pass *pass, size_t bytes, size_t *size, bool *has_more)
{
    size_t chunk = pass->is_one_way ? bm_one_way_chunk_size(bytes, 1) : BM_CHUNK;
    size_t at = pass->index * chunk;
    *size = bm_bytes_within(bytes, at, chunk);
    *has_more = at + *size < bytes;
    pass->has_more |= *has_more;
    return at;
}

/* The step of this pass in which this rank and peer are partners. */
static uint64_t step_with(const struct bm_queues *queues, const struct pass *pass, int peer)
{
    int round = queues->rank + peer;
    return pass->first_step + (uint64_t) (round < queues->size ? round : round - queues->size);
}

/* Post this pass's chunks for the active peers from index start on, and return the index at which
 * it stopped. It stops before it could need the slot or the room of one of these same posts again.
 * Waiting for that post's reader could deadlock, since the reader may be waiting in the same
 * way. */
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

/* Receive this pass's chunk from peer. If peer is this rank, the chunk is simply copied. */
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
        /* The first post tells how much room the stream needs in the held bundle. */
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
            /* Copy this rank's own chunk while the posts are on their way. */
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
    struct bm_rank_block *in = &node->ins[comm_rank], *out = &node->outs[comm_rank];
    if (in->bytes > BM_STAGED_BLOCK && task->wants_messages)
        in->delivery = BM_BY_MESSAGE;
    bm_block_accept(node, out, bm_block_announce(node, in, BM_PIPELINE_FROM - 1, true), in->data);
}

/* Return the block in list for a local rank if it goes as a stream, and otherwise NULL. */
static struct bm_rank_block *streamed_block(const struct bm_node *node, struct bm_rank_block *list,
                                            struct bm_rank_range peers, int rank)
{
    int comm_rank = node->routing->comm_ranks[rank];
    return bm_is_among(peers, comm_rank) && list[comm_rank].delivery == BM_BY_STREAM
               ? &list[comm_rank]
               : NULL;
}

/* Only the receiver knows whether its buffer can take a stream of more than BM_STAGED_BLOCK bytes.
 * So in a first step, each receiver of such a block posts whether it wants an MPI message instead,
 * and the senders wait for that answer. The MPI would also make the sender of so long a block wait
 * for its receiver, so posts need not overflow from then on. */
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
    /* Set up the streams to receive. A block with no room gets the scratch space as its out, since
     * NULL would mean the held bundle. */
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_rank_block *block = streamed_block(node, node->outs, sources, rank);
        bool is_long = block && rank != self && block->sent > BM_STAGED_BLOCK;
        must_answer |= is_long;
        if (is_long && task->wants_messages)
            bm_block_defer(node, block, false);
        else if (block)
            node->streams[rank] =
                (struct bm_stream){.out = block->bytes ? block->data : node->scratch,
                                   .receive_bytes = block->sent,
                                   .room = block->bytes,
                                   .is_receiving = true};
    }
    if (must_answer) {
        queues->may_overflow = false;
        bm_post_with_metadata(node, step, NULL, 0, BM_TO_ALL, task->wants_messages);
    }
    /* Set up the streams to send. */
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_rank_block *block = streamed_block(node, node->ins, targets, rank);
        uint64_t wants_message = false;
        if (block && rank != self && block->bytes > BM_STAGED_BLOCK) {
            queues->may_overflow = false;
            bm_queue_read_with_metadata(queues, rank, step, 0, &wants_message);
        }
        if (wants_message) {
            bm_block_defer(node, block, false);
        } else if (block) {
            node->streams[rank].in = block->data;
            node->streams[rank].send_bytes = block->bytes;
            node->streams[rank].is_sending = rank != self;
        }
    }
    bm_queue_finish(queues, step);
    bm_streams_run(node, bm_is_one_way(task->flow));
}
