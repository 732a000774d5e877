#include "coll/node/streams.h"

/* Chunk number index of every stream; a step for each round. */
struct pass {
    uint64_t first_step;
    size_t index;
    bool is_one_way;
    bool goes_on;
};

/* Where this pass is in a stream of bytes, and in *size how much it moves. */
static size_t locate(struct pass *pass, size_t bytes, size_t *size, bool *goes_on)
{
    size_t chunk = pass->is_one_way ? bm_pipeline_chunk(bytes, 1) : BM_CHUNK;
    size_t at = pass->index * chunk;
    *size = bm_bytes_within(bytes, at, chunk);
    *goes_on = at + *size < bytes;
    pass->goes_on |= *goes_on;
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
        int peer = node->active[i];
        struct bm_stream *stream = &node->streams[peer];
        if (!stream->is_sending)
            continue;
        bool goes_on;
        size_t size, at = locate(pass, stream->sends, &size, &goes_on);
        uint64_t step = step_with(&node->queues, pass, peer),
                 slot = (uint64_t) 1 << bm_slot_of(step);
        if (posted + size > BM_CHUNK || slots & slot)
            return i;
        posted += size;
        slots |= slot;
        bm_post_with_metadata(node, step, size ? stream->in + at : NULL, size, peer, stream->sends);
        stream->is_sending = goes_on;
    }
    return count;
}

static void get_chunk(struct bm_node *node, struct pass *pass, int peer)
{
    struct bm_queues *queues = &node->queues;
    struct bm_stream *stream = &node->streams[peer];
    if (!stream->is_getting)
        return;
    uint64_t step = step_with(queues, pass, peer), bytes = 0;
    size_t size, at = locate(pass, stream->gets, &size, &stream->is_getting);
    const char *data = peer == queues->rank
                           ? stream->in + at
                           : bm_queue_read_with_metadata(queues, peer, step, size, &bytes);
    if (stream->out) {
        bm_deliver(node, stream->out + at, data, bm_bytes_within(stream->room, at, size),
                   stream->gets * (size_t) queues->size);
    } else if (peer != queues->rank && !bm_queues_have_failed(queues)) {
        if (pass->index == 0) {
            stream->at = node->held.size;
            stream->gets = bm_bundle_grow(node, &node->held, bytes) ? bytes : 0;
            locate(pass, stream->gets, &size, &stream->is_getting);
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
            (node->streams[peer].is_sending || node->streams[peer].is_getting))
            node->active[count++] = peer;
    }
    for (struct pass pass = {queues->step + 1, 0, is_one_way, true}; pass.goes_on; pass.index++) {
        pass.goes_on = false;
        int start = 0;
        do {
            int end = send_chunks(node, &pass, start, count);
            /* Its own chunk, while the posts are on their way. */
            if (end == count)
                get_chunk(node, &pass, queues->rank);
            for (; start < end; start++)
                get_chunk(node, &pass, node->active[start]);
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
static struct bm_part *streaming(const struct bm_node *node, struct bm_part *list,
                                 struct bm_rank_range peers, int rank)
{
    int comm_rank = node->routing->comm_ranks[rank];
    return bm_is_among(peers, comm_rank) && list[comm_rank].delivery == BM_BY_STREAM
               ? &list[comm_rank]
               : NULL;
}

static void leave_to_message(struct bm_node *node, struct bm_part *part)
{
    part->delivery = BM_BY_MESSAGE;
    node->queues.call_flags |= BM_HAS_MESSAGES;
}

/* Before a block over BM_STAGED_BLOCK, its receiver says whether it wants a message. The host would
 * wait for it too. */
void bm_stream_parts(struct bm_node *node, const struct bm_task *task)
{
    if (!node->has_streams)
        return;
    node->has_streams = false;
    struct bm_queues *queues = &node->queues;
    int self = queues->rank, comm_rank = bm_own_comm_rank(node), size = node->routing->layout->size;
    struct bm_rank_range targets = bm_targets(task->flow, task->root, comm_rank, size);
    struct bm_rank_range sources = bm_sources(task->flow, task->root, comm_rank, size);
    uint64_t step = bm_queue_begin(queues);

    bool is_asked = false;
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_part *part = streaming(node, node->outs, sources, rank);
        bool is_long = part && rank != self && part->sent > BM_STAGED_BLOCK;
        is_asked |= is_long;
        if (is_long && task->wants_messages)
            leave_to_message(node, part);
        else if (part)
            node->streams[rank] =
                (struct bm_stream){.out = part->bytes ? part->data : node->scratch,
                                   .gets = part->sent,
                                   .room = part->bytes,
                                   .is_getting = true};
    }
    if (is_asked) {
        queues->may_spill = false;
        bm_post_with_metadata(node, step, NULL, 0, BM_TO_ALL, task->wants_messages);
    }
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_part *part = streaming(node, node->ins, targets, rank);
        uint64_t wants_message = false;
        if (part && rank != self && part->bytes > BM_STAGED_BLOCK) {
            queues->may_spill = false;
            bm_queue_read_with_metadata(queues, rank, step, 0, &wants_message);
        }
        if (wants_message) {
            leave_to_message(node, part);
        } else if (part) {
            node->streams[rank].in = part->data;
            node->streams[rank].sends = part->bytes;
            node->streams[rank].is_sending = rank != self;
        }
    }
    bm_queue_finish(queues, step);
    bm_streams_run(node, bm_is_one_way(task->flow));
}
