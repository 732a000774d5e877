/* Moving data of any length between pairs of ranks, many pairs at a time. */
#ifndef BM_COLL_NODE_STREAMS_H
#define BM_COLL_NODE_STREAMS_H

#include "coll/node/node.h"

/* In round r, ranks whose numbers add up to r, modulo their count, are partners. */
static inline int bm_partner(int rank, int size, int round)
{
    return round - rank + (round < rank ? size : 0);
}

/* The longest stream whose steps fit in a phase. */
static inline size_t bm_longest_stream(const struct bm_node *node)
{
    return ((BM_PHASE_END - 8) / (size_t) node->queues.size) * BM_CHUNK;
}

/* Run the node's streams, in the rest of the phase. A rank sends each chunk to a partner before it
 * takes that partner's, so a swap can be in place. What comes for a stream with no out is added to
 * the bundle that the node holds. */
void bm_streams_run(struct bm_node *node, bool is_one_way);

/* ---- The blocks of a gather, a scatter or an all-to-all. Each is first described to its receiver,
 * in a note that has its size and one of these, or else it follows as a stream. ---- */

#define BM_METADATA_HAS_DATA ((uint64_t) 1 << 63)
#define BM_METADATA_BY_MESSAGE ((uint64_t) 1 << 62)
#define BM_METADATA_SIZE (((uint64_t) 1 << 45) - 1)

/* Choose how the block for another rank travels, and give its note. Up to most bytes come with
 * that.
 */
static inline uint64_t bm_block_announce(struct bm_node *node, struct bm_part *block, size_t limit,
                                         bool is_local)
{
    if (block->delivery != BM_BY_MESSAGE && block->bytes <= limit)
        return block->bytes | BM_METADATA_HAS_DATA;
    if (block->delivery != BM_BY_MESSAGE && is_local && block->bytes <= bm_longest_stream(node)) {
        block->delivery = BM_BY_STREAM;
        node->has_streams = true;
        return block->bytes;
    }
    block->delivery = BM_BY_MESSAGE;
    node->queues.call_flags |= BM_HAS_MESSAGES;
    return block->bytes | BM_METADATA_BY_MESSAGE;
}

/* Take in the note for a block of the result, with any data. */
static inline void bm_block_accept(struct bm_node *node, struct bm_part *block, uint64_t metadata,
                                   const char *data)
{
    block->sent = metadata & BM_METADATA_SIZE;
    if (block->sent > block->bytes)
        node->queues.call_flags |= BM_TRUNCATED;
    if (metadata & BM_METADATA_HAS_DATA) {
        bm_copy_to_result(node, block->data, data, bm_min(block->sent, block->bytes), 0);
    } else if (metadata & BM_METADATA_BY_MESSAGE) {
        block->delivery = BM_BY_MESSAGE;
        node->queues.call_flags |= BM_HAS_MESSAGES;
    } else if (block->sent > 0) {
        block->delivery = BM_BY_STREAM;
        node->has_streams = true;
    }
}

/* Both of those, for a block that the caller sends to itself. */
void bm_block_copy_own(struct bm_node *node, const struct bm_task *task);

/* Once all notes have arrived, move the blocks that go as streams, in the rest of the phase. The
 * task's root is a rank of the communicator. */
void bm_stream_blocks(struct bm_node *node, const struct bm_task *task);

#endif
