/* Cuts a call into chunks, and moves each chunk between a node's ranks and its leader. See
 * chunks.h. */
#include "coll/network/chunks.h"

/* The block of a local rank on node: in the send buffer of a reduce-scatter, or in the receive
 * buffer of an allgather. */
static struct bm_rank_block block_of(const struct bm_chunker *chunker, int node, int local)
{
    const struct bm_task *task = chunker->task;
    int rank = bm_layout_rank(chunker->layout, node, local);
    return chunker->reduces ? bm_rank_block_of(task, chunker->node->ins, task->in, rank)
                            : bm_rank_block_of(task, chunker->node->outs, task->out, rank);
}

/* The size of the data from which the chunks of node are cut: the blocks of its ranks, or else the
 * whole vector. */
static size_t bytes_of_node(const struct bm_chunker *chunker, int node)
{
    int blocks = chunker->has_blocks ? bm_layout_node_size(chunker->layout, node) : 1;
    if (!chunker->task->is_listed)
        return (size_t) blocks * chunker->task->bytes;
    size_t bytes = 0;
    for (int local = 0; local < blocks; local++)
        bytes += block_of(chunker, node, local).bytes;
    return bytes;
}

struct bm_chunker bm_chunker_of(struct bm_transport *transport, const struct bm_task *task)
{
    const struct bm_collective_row *row = &bm_collectives[task->collective];
    const struct bm_layout *layout = transport->node->routing->layout;
    int nodes = layout->node_count;
    struct bm_chunker chunker = {transport, transport->node, layout, task, .reduces = row->reduces};
    chunker.spreads = row->flow != BM_FLOW_ALL_TO_ROOT && !row->send;
    chunker.has_blocks = row->send || row->receive;
    chunker.owners = bm_has_root(task->collective) ? 1 : nodes;
    chunker.root = bm_layout_locate(layout, chunker.owners == 1 ? task->root : 0);
    chunker.chunk_size = bm_transport_chunk_size(task);
    /* A broadcast that only announces its size has one chunk, with no data. */
    size_t bytes = task->bytes & BM_ANNOUNCED ? 1 : task->bytes;
    if (chunker.has_blocks) {
        /* Every node gets as many chunks as the node with the most data. Some may be empty. */
        bytes = 0;
        for (int node = 0; node < nodes; node++)
            if (bytes < bytes_of_node(&chunker, node))
                bytes = bytes_of_node(&chunker, node);
    } else if (chunker.owners > 1) {
        /* In an allreduce each node owns an even share, in as few even chunks as possible. */
        size_t unit = task->reducer->unit, units = bytes / unit, each = (size_t) nodes;
        size_t turns = (bytes + each * chunker.chunk_size - 1) / (each * chunker.chunk_size);
        chunker.chunk_size = (units + turns * each - 1) / (turns * each) * unit;
    }
    chunker.count = (bytes + chunker.chunk_size - 1) / chunker.chunk_size *
                    (chunker.has_blocks ? (size_t) nodes : 1);
    return chunker;
}

bool bm_chunk_next(struct bm_chunker *chunker, struct bm_network_chunk *chunk)
{
    size_t owners = (size_t) chunker->owners;
    for (chunk->size = 0; chunk->size == 0 && chunker->next < chunker->count; chunker->next++) {
        size_t turn = chunker->next / owners;
        chunk->owner = owners > 1 ? (int) (chunker->next % owners) : chunker->root.node;
        chunk->at = (chunker->has_blocks ? turn : chunker->next) * chunker->chunk_size;
        size_t bytes = bytes_of_node(chunker, chunk->owner);
        chunk->size =
            bytes & BM_ANNOUNCED ? bytes : bm_bytes_within(bytes, chunk->at, chunker->chunk_size);
        chunk->lane = owners > 1 ? (int) (turn % BM_LANES) : 0;
        chunk->leader = bm_chunk_leader(chunker, chunk, chunker->node->routing->node);
    }
    return chunk->size > 0;
}

int bm_chunk_leader(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                    int node)
{
    if (chunker->owners == 1 && node == chunk->owner)
        return chunker->root.local;
    return bm_members_leader(chunker->transport->members, node, chunk->lane);
}

/* The part of one rank's block that lies in a chunk. A chunk can span several blocks. To iterate
 * with next_fragment, start with local at -1 and the rest zero. */
struct fragment {
    int local;        /* the local rank, on the owner, whose block it is */
    size_t block_end; /* where that block ends, in the owner's blocks laid end to end */
    size_t at, size;  /* in the chunk */
    size_t offset;    /* in the block */
    char *data;       /* its address in this rank's buffer of blocks; see block_of */
};

static bool next_fragment(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                          struct fragment *fragment)
{
    fragment->at += fragment->size;
    while (fragment->at < chunk->size) {
        struct bm_rank_block block = block_of(chunker, chunk->owner, ++fragment->local);
        size_t start = fragment->block_end, from = chunk->at + fragment->at;
        fragment->block_end += block.bytes;
        if (fragment->block_end <= from)
            continue;
        fragment->offset = from - start;
        fragment->size = bm_min(fragment->block_end - from, chunk->size - fragment->at);
        fragment->data = block.data + fragment->offset;
        return true;
    }
    return false;
}

/* If the fragments of chunk lie end to end in this rank's buffer of blocks, return where they
 * start. Otherwise return room for the chunk in the node's outbox, or NULL if the queues have
 * failed. *is_contiguous says which case it is. */
static char *contiguous_buffer(const struct bm_chunker *chunker,
                               const struct bm_network_chunk *chunk, bool *is_contiguous)
{
    struct fragment fragment = {.local = -1};
    char *first = NULL;
    *is_contiguous = true;
    while (next_fragment(chunker, chunk, &fragment)) {
        first = first ? first : fragment.data;
        *is_contiguous &= fragment.data == first + fragment.at;
    }
    return *is_contiguous ? first : bm_fill_outbox(chunker->node, NULL, chunk->size);
}

/* On the owner, move each fragment of chunk between its own rank and value on the leader: to the
 * leader in an allgather, and from the leader in a reduce-scatter. */
static void move_fragments(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                           char *value)
{
    struct bm_node *node = chunker->node;
    struct bm_queues *queues = &node->queues;
    bool scatters = chunker->reduces;
    for (struct fragment fragment = {.local = -1}; next_fragment(chunker, chunk, &fragment);) {
        int from = scatters ? chunk->leader : fragment.local;
        int to = scatters ? fragment.local : chunk->leader;
        for (size_t at = 0; at < fragment.size; at += BM_CHUNK) {
            size_t size = bm_min(BM_CHUNK, fragment.size - at);
            uint64_t step = bm_queue_begin(queues);
            const char *in = NULL;
            if (queues->rank == from)
                in = scatters ? value + fragment.at + at : chunker->task->in + fragment.offset + at;
            if (queues->rank == to) {
                char *out = scatters ? chunker->task->out + fragment.offset : value + fragment.at;
                bm_copy_to_result(node, out + at, in ? in : bm_queue_read(queues, from, step, size),
                                  size, 0);
            } else if (in) {
                bm_post(node, step, in, size, to);
            }
            bm_queue_finish(queues, step);
        }
    }
}

/* The three cases are: any reduction, an allgather on the owner, and a broadcast on the owner. */
void bm_chunk_collect(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *value)
{
    const struct bm_task *task = chunker->task;
    struct bm_node *node = chunker->node;
    if (chunker->reduces) {
        bool is_contiguous = true;
        char *in = chunker->has_blocks ? contiguous_buffer(chunker, chunk, &is_contiguous)
                                       : (char *) task->in + chunk->at;
        struct fragment fragment = {.local = -1};
        while (in && !is_contiguous && next_fragment(chunker, chunk, &fragment))
            bm_copy(node, in + fragment.at, fragment.data, fragment.size);
        struct bm_task stage = {in, value, chunk->size, .root = chunk->leader,
                                .reducer = task->reducer};
        if (in)
            bm_run_node_stage(chunker->transport, task, BM_REDUCE, stage);
    } else if (chunk->owner == node->routing->node && chunker->has_blocks) {
        move_fragments(chunker, chunk, value);
    } else if (chunk->owner == node->routing->node && value && !(chunk->size & BM_ANNOUNCED)) {
        bm_copy(node, value, task->in + chunk->at, chunk->size);
    }
}

/* The four cases are: an allgather, a broadcast or an allreduce, a reduce-scatter on the owner, and
 * a reduce on the owner. */
void bm_chunk_deliver(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *result)
{
    const struct bm_task *task = chunker->task;
    struct bm_node *node = chunker->node;
    struct bm_task bcast = {result, NULL, chunk->size, chunk->size, .root = chunk->leader};
    if (chunker->spreads && chunker->has_blocks) {
        bool is_contiguous;
        bcast.out = contiguous_buffer(chunker, chunk, &is_contiguous);
        bm_run_node_stage(chunker->transport, task, BM_BCAST, bcast);
        struct fragment fragment = {.local = -1};
        while (bcast.out && !is_contiguous && next_fragment(chunker, chunk, &fragment))
            bm_copy(node, fragment.data, bcast.out + fragment.at, fragment.size);
    } else if (chunker->spreads) {
        /* The root of a broadcast has no result. */
        bcast.room = bm_bytes_within(task->room, chunk->at, SIZE_MAX);
        bcast.out = task->out && bcast.room ? task->out + chunk->at : NULL;
        bm_run_node_stage(chunker->transport, task, BM_BCAST, bcast);
    } else if (chunk->owner == node->routing->node && chunker->has_blocks) {
        move_fragments(chunker, chunk, result);
    } else if (chunk->owner == node->routing->node && result) {
        bm_copy_to_result(node, task->out + chunk->at, result, chunk->size, task->bytes);
    }
}
