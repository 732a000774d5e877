/* Cuts a call into chunks, and moves each chunk between a node's ranks and its leader. See
 * chunks.h. */
#include "coll/network/chunks.h"

#include "coll/node/algorithms.h"

/* The block of comm_rank: in the send buffer of a reduce-scatter, or in the receive buffer of an
 * allgather. */
static struct bm_rank_block block_of(const struct bm_chunker *chunker, int comm_rank)
{
    const struct bm_node *node = chunker->transport->node;
    const struct bm_task *task = chunker->task;
    return chunker->reduces ? bm_rank_block_of(task, node->ins, task->in, comm_rank)
                            : bm_rank_block_of(task, node->outs, task->out, comm_rank);
}

/* The total size of the blocks of the ranks on node. */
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
    const struct bm_task *task = chunker->task;
    for (chunk->size = 0; chunk->size == 0 && chunker->next < chunker->count; chunker->next++) {
        size_t turn = chunker->next / (size_t) chunker->owners;
        chunk->owner =
            chunker->owners > 1
                ? (int) (chunker->next % (size_t) chunker->owners)
                : bm_layout_locate(chunker->transport->node->routing->layout, task->root).node;
        chunk->at = (chunker->has_blocks ? turn : chunker->next) * chunker->chunk_size;
        chunk->size =
            task->bytes & BM_ANNOUNCED
                ? task->bytes
                : bm_bytes_within(chunker->has_blocks ? bytes_of_node(chunker, chunk->owner)
                                                      : task->bytes,
                                  chunk->at, chunker->chunk_size);
        chunk->lane = chunker->owners > 1 ? (int) (turn % BM_LANES) : 0;
    }
    return chunk->size > 0;
}

int bm_chunk_leader(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                    int node)
{
    if (chunker->owners == 1 && node == chunk->owner)
        return bm_layout_locate(chunker->transport->node->routing->layout, chunker->task->root)
            .local;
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
    const struct bm_layout *layout = chunker->transport->node->routing->layout;
    fragment->at += fragment->size;
    while (fragment->at < chunk->size) {
        struct bm_rank_block block =
            block_of(chunker, bm_layout_rank(layout, chunk->owner, ++fragment->local));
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
    struct bm_node *node = chunker->transport->node;
    node->outbox.size = 0;
    return *is_contiguous ? first : bm_bundle_grow(node, &node->outbox, chunk->size);
}

/* The three cases are: any reduction, an allgather on the owner, and a broadcast on the owner. */
void bm_chunk_collect(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *value)
{
    struct bm_transport *transport = chunker->transport;
    const struct bm_task *task = chunker->task;
    struct bm_node *node = transport->node;
    int leader = bm_chunk_leader(chunker, chunk, node->routing->node);
    struct fragment fragment = {.local = -1};
    if (chunker->reduces) {
        bool is_contiguous = true;
        char *in = chunker->has_blocks ? contiguous_buffer(chunker, chunk, &is_contiguous)
                                       : (char *) task->in + chunk->at;
        while (in && !is_contiguous && next_fragment(chunker, chunk, &fragment))
            bm_copy(node, in + fragment.at, fragment.data, fragment.size);
        if (in)
            bm_run_node_stage(
                transport, task, BM_REDUCE,
                (struct bm_task){in, value, chunk->size, .root = leader, .reducer = task->reducer});
    } else if (chunk->owner == node->routing->node && chunker->has_blocks) {
        while (next_fragment(chunker, chunk, &fragment))
            bm_flat_forward(
                node,
                &(struct bm_task){
                    fragment.local == node->queues.rank ? task->in + fragment.offset : NULL,
                    value ? value + fragment.at : NULL, fragment.size, .root = leader},
                fragment.local);
    } else if (chunk->owner == node->routing->node && value && !(chunk->size & BM_ANNOUNCED)) {
        bm_copy(node, value, task->in + chunk->at, chunk->size);
    }
}

/* The four cases are: an allgather, a broadcast or an allreduce, a reduce-scatter on the owner, and
 * a reduce on the owner. */
void bm_chunk_deliver(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      const char *result)
{
    struct bm_transport *transport = chunker->transport;
    const struct bm_task *task = chunker->task;
    struct bm_node *node = transport->node;
    int leader = bm_chunk_leader(chunker, chunk, node->routing->node);
    struct fragment fragment = {.local = -1};
    if (chunker->spreads && chunker->has_blocks) {
        bool is_contiguous;
        char *out = contiguous_buffer(chunker, chunk, &is_contiguous);
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){result, out, chunk->size, chunk->size, .root = leader});
        while (out && !is_contiguous && next_fragment(chunker, chunk, &fragment))
            bm_copy(node, fragment.data, out + fragment.at, fragment.size);
    } else if (chunker->spreads) {
        /* The root of a broadcast has no result. */
        size_t room = bm_bytes_within(task->room, chunk->at, SIZE_MAX);
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){result, task->out && room ? task->out + chunk->at : NULL,
                                           chunk->size, room, .root = leader});
    } else if (chunk->owner == node->routing->node && chunker->has_blocks) {
        while (next_fragment(chunker, chunk, &fragment))
            bm_flat_forward(node,
                            &(struct bm_task){result ? result + fragment.at : NULL,
                                              fragment.local == node->queues.rank
                                                  ? task->out + fragment.offset
                                                  : NULL,
                                              fragment.size, .root = fragment.local},
                            leader);
    } else if (chunk->owner == node->routing->node && result) {
        bm_copy_to_result(node, task->out + chunk->at, result, chunk->size, task->bytes);
    }
}
