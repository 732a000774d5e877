/* Streams, which move data of any length between pairs of ranks on a node, many pairs at a time.
 * This file also defines the metadata that tells the receiver of a block how it will arrive. */
#ifndef BM_COLL_NODE_STREAMS_H
#define BM_COLL_NODE_STREAMS_H

#include "coll/node/node.h"

/* The partner of rank in one of size rounds: the rank whose sum with it is round, modulo size. So a
 * rank meets every rank once, itself included. */
static inline int bm_partner(int rank, int size, int round)
{
    return round - rank + (round < rank ? size : 0);
}

/* The longest stream whose steps fit in a phase. */
static inline size_t bm_longest_stream(const struct bm_node *node)
{
    return ((BM_PHASE_END - 8) / (size_t) node->queues.size) * BM_CHUNK;
}

/* Run all streams in node->streams that have is_sending or is_receiving set, until they end. This
 * takes the rest of the phase. Both ends must pass the same is_one_way, which selects smaller
 * chunks.
 *
 * A rank sends each chunk to a partner before it receives that partner's, so a swap can be in
 * place. Data for a stream whose out is NULL is appended to the held bundle, and its length comes
 * from the sender. */
void bm_streams_run(struct bm_node *node, bool is_one_way);

/* ---- The blocks of a gather, a scatter or an all-to-all ----
 *
 * The sender first describes each block to its receiver in a word of metadata, which holds the
 * block's size and at most one flag. With BM_METADATA_HAS_DATA, the data comes with the metadata.
 * With BM_METADATA_BY_MESSAGE, it comes as an MPI message after the algorithm. With neither, it
 * follows as a stream. */

#define BM_METADATA_HAS_DATA ((uint64_t) 1 << 63)
#define BM_METADATA_BY_MESSAGE ((uint64_t) 1 << 62)
#define BM_METADATA_SIZE (((uint64_t) 1 << 45) - 1)

/* Record that a block's data follows its metadata: as a stream, or else as an MPI message. */
static inline void bm_block_defer(struct bm_node *node, struct bm_rank_block *block, bool is_stream)
{
    block->delivery = is_stream ? BM_BY_STREAM : BM_BY_MESSAGE;
    node->has_streams |= is_stream;
    node->queues.call_flags |= is_stream ? 0 : BM_HAS_MESSAGES;
}

/* Choose how a block travels, record that in block->delivery, and return its metadata. A block of
 * up to limit bytes goes with its metadata. A longer one is a stream only if may_stream. */
static inline uint64_t bm_block_announce(struct bm_node *node, struct bm_rank_block *block,
                                         size_t limit, bool may_stream)
{
    if (block->delivery != BM_BY_MESSAGE && block->bytes <= limit)
        return block->bytes | BM_METADATA_HAS_DATA;
    may_stream &= block->delivery != BM_BY_MESSAGE && block->bytes <= bm_longest_stream(node);
    bm_block_defer(node, block, may_stream);
    return block->bytes | (may_stream ? 0 : BM_METADATA_BY_MESSAGE);
}

/* Accept the metadata for a block of the result. Copy the data if it came too, and otherwise record
 * how it will come. After a failure the metadata is 0, and nothing comes. */
static inline void bm_block_accept(struct bm_node *node, struct bm_rank_block *block,
                                   uint64_t metadata, const char *data)
{
    block->sent = metadata & BM_METADATA_SIZE;
    if (block->sent > block->bytes)
        node->queues.call_flags |= BM_TRUNCATED;
    if (metadata & BM_METADATA_HAS_DATA)
        bm_copy_to_result(node, block->data, data, bm_min(block->sent, block->bytes), 0);
    else if (block->sent > 0 || metadata & BM_METADATA_BY_MESSAGE)
        bm_block_defer(node, block, !(metadata & BM_METADATA_BY_MESSAGE));
}

/* Announce and accept the block that this rank sends to itself, if it has one. A long block is not
 * copied yet, but left to a stream or an MPI message like any other. */
void bm_block_copy_own(struct bm_node *node, const struct bm_task *task);

/* Move the blocks that go as streams, once all metadata has been accepted. This takes the rest of
 * the phase. The task's root is a rank in the communicator. */
void bm_stream_blocks(struct bm_node *node, const struct bm_task *task);

#endif
