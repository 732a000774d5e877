#include "coll/network/chunks.h"

#include "coll/node/algorithms.h"

/* The block of a rank in the buffer that has one for each. */
static struct bm_part block_of(const struct bm_chunker *chunker, int comm_rank)
{
    const struct bm_node *node = chunker->transport->node;
    const struct bm_task *task = chunker->task;
    return chunker->reduces ? bm_part_of(task, node->ins, task->in, comm_rank)
                            : bm_part_of(task, node->outs, task->out, comm_rank);
}

static size_t bytes_of_node(const struct bm_chunker *chunker, int node)
{
    const struct bm_layout *layout = chunker->transport->node->routing->layout;
    int ranks = bm_layout_node_size(layout, node);
    if (!chunker->task->is_listed)
        return (size_t) ranks * chunker->task->bytes;
    size_t bytes = 0;
    for (int local = 0; local < ranks; local++)
        bytes += block_of(chunker, bm_layout_rank(layout, node, local)).bytes;
    return bytes;
}

struct bm_chunker bm_chunker_of(struct bm_transport *transport, const struct bm_task *task)
{
    const struct bm_collective_row *row = &bm_collectives[task->collective];
    int nodes = transport->node->routing->layout->node_count;
    struct bm_chunker chunker = {transport,
                                 task,
                                 row->reduces,
                                 row->flow != BM_FLOW_ALL_TO_ROOT && !row->send,
                                 row->send || row->receive,
                                 bm_has_root(task->collective) ? 1 : nodes,
                                 bm_transport_chunk_size(task),
                                 0,
                                 0};
    size_t bytes = task->bytes & BM_ANNOUNCED ? 1 : task->bytes;
    if (chunker.has_blocks) {
        bytes = 0;
        for (int node = 0; node < nodes; node++)
            if (bytes < bytes_of_node(&chunker, node))
                bytes = bytes_of_node(&chunker, node);
    } else if (chunker.owners > 1) {
        /* An even share for each node, in as few even chunks as possible. */
        size_t unit = task->reducer->unit, units = bytes / unit, each = (size_t) nodes;
        size_t turns = (bytes + each * chunker.chunk - 1) / (each * chunker.chunk);
        chunker.chunk = (units + turns * each - 1) / (turns * each) * unit;
    }
    chunker.count =
        (bytes + chunker.chunk - 1) / chunker.chunk * (chunker.has_blocks ? (size_t) nodes : 1);
    return chunker;
}

bool bm_chunk_next(struct bm_chunker *chunker, struct bm_chunk *cut)
{
    const struct bm_task *task = chunker->task;
    for (cut->size = 0; cut->size == 0 && chunker->next < chunker->count; chunker->next++) {
        size_t turn = chunker->next / (size_t) chunker->owners;
        cut->owner =
            chunker->owners > 1
                ? (int) (chunker->next % (size_t) chunker->owners)
                : bm_layout_locate(chunker->transport->node->routing->layout, task->root).node;
        cut->at = (chunker->has_blocks ? turn : chunker->next) * chunker->chunk;
        cut->size = task->bytes & BM_ANNOUNCED
                        ? task->bytes
                        : bm_bytes_within(chunker->has_blocks ? bytes_of_node(chunker, cut->owner)
                                                              : task->bytes,
                                          cut->at, chunker->chunk);
        cut->lane = chunker->owners > 1 ? (int) (turn % BM_LANES) : 0;
    }
    return cut->size > 0;
}

int bm_chunk_leader(const struct bm_chunker *chunker, const struct bm_chunk *cut, int node)
{
    if (chunker->owners == 1 && node == cut->owner)
        return bm_layout_locate(chunker->transport->node->routing->layout, chunker->task->root)
            .local;
    return bm_members_leader(chunker->transport->members, node, cut->lane);
}

/* The part of one rank's block that is in a chunk. Start with local at -1. */
struct segment {
    int local;
    size_t block_end; /* among the owner's blocks */
    size_t at, size;  /* in the chunk */
    size_t offset;    /* in the block */
    char *data;       /* in the caller's buffer with a block for each rank */
};

static bool next_segment(const struct bm_chunker *chunker, const struct bm_chunk *cut,
                         struct segment *segment)
{
    const struct bm_layout *layout = chunker->transport->node->routing->layout;
    segment->at += segment->size;
    while (segment->at < cut->size) {
        struct bm_part block =
            block_of(chunker, bm_layout_rank(layout, cut->owner, ++segment->local));
        size_t start = segment->block_end, from = cut->at + segment->at;
        segment->block_end += block.bytes;
        if (segment->block_end <= from)
            continue;
        segment->offset = from - start;
        segment->size = bm_min(segment->block_end - from, cut->size - segment->at);
        segment->data = block.data + segment->offset;
        return true;
    }
    return false;
}

/* Where a chunk lies in the caller's buffer of blocks, if it lies there whole; else room for it. */
static char *whole_or_room(const struct bm_chunker *chunker, const struct bm_chunk *cut,
                           bool *is_whole)
{
    struct segment segment = {.local = -1};
    char *first = NULL;
    *is_whole = true;
    while (next_segment(chunker, cut, &segment)) {
        first = first ? first : segment.data;
        *is_whole &= segment.data == first + segment.at;
    }
    struct bm_node *node = chunker->transport->node;
    node->outbox.size = 0;
    return *is_whole ? first : bm_bundle_grow(node, &node->outbox, cut->size);
}

void bm_chunk_collect(const struct bm_chunker *chunker, const struct bm_chunk *cut, char *value)
{
    struct bm_transport *transport = chunker->transport;
    const struct bm_task *task = chunker->task;
    struct bm_node *node = transport->node;
    int leader = bm_chunk_leader(chunker, cut, node->routing->node);
    struct segment segment = {.local = -1};
    if (chunker->reduces) {
        bool is_whole = true;
        char *in = chunker->has_blocks ? whole_or_room(chunker, cut, &is_whole)
                                       : (char *) task->in + cut->at;
        while (in && !is_whole && next_segment(chunker, cut, &segment))
            bm_copy(node, in + segment.at, segment.data, segment.size);
        if (in)
            bm_run_node_stage(
                transport, task, BM_REDUCE,
                (struct bm_task){in, value, cut->size, .root = leader, .reducer = task->reducer});
    } else if (cut->owner == node->routing->node && chunker->has_blocks) {
        while (next_segment(chunker, cut, &segment))
            bm_flat_forward(
                node,
                &(struct bm_task){segment.local == node->queues.rank ? task->in + segment.offset
                                                                     : NULL,
                                  value ? value + segment.at : NULL, segment.size, .root = leader},
                segment.local);
    } else if (cut->owner == node->routing->node && value && !(cut->size & BM_ANNOUNCED)) {
        bm_copy(node, value, task->in + cut->at, cut->size);
    }
}

void bm_chunk_deliver(const struct bm_chunker *chunker, const struct bm_chunk *cut,
                      const char *result)
{
    struct bm_transport *transport = chunker->transport;
    const struct bm_task *task = chunker->task;
    struct bm_node *node = transport->node;
    int leader = bm_chunk_leader(chunker, cut, node->routing->node);
    struct segment segment = {.local = -1};
    if (chunker->spreads && chunker->has_blocks) {
        bool is_whole;
        char *out = whole_or_room(chunker, cut, &is_whole);
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){result, out, cut->size, cut->size, .root = leader});
        while (out && !is_whole && next_segment(chunker, cut, &segment))
            bm_copy(node, segment.data, out + segment.at, segment.size);
    } else if (chunker->spreads) {
        /* The root of a broadcast has no result. */
        size_t room = bm_bytes_within(task->room, cut->at, SIZE_MAX);
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){result, task->out && room ? task->out + cut->at : NULL,
                                           cut->size, room, .root = leader});
    } else if (cut->owner == node->routing->node && chunker->has_blocks) {
        while (next_segment(chunker, cut, &segment))
            bm_flat_forward(node,
                            &(struct bm_task){result ? result + segment.at : NULL,
                                              segment.local == node->queues.rank
                                                  ? task->out + segment.offset
                                                  : NULL,
                                              segment.size, .root = segment.local},
                            leader);
    } else if (cut->owner == node->routing->node && result) {
        bm_deliver(node, task->out + cut->at, result, cut->size, task->bytes);
    }
}
