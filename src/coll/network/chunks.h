/* How a pipeline cuts a call into chunks, and what happens to a chunk inside a node.
 *
 * Each chunk has an owner among the nodes. It is first collected there, if it is reduced, and then
 * spread from there, if all ranks get it. The owner is the root's node, or that of the ranks whose
 * blocks the chunk is part of; in an allreduce the nodes take turns. */
#ifndef BM_COLL_NETWORK_CHUNKS_H
#define BM_COLL_NETWORK_CHUNKS_H

#include "coll/network/algorithms.h"

struct bm_network_chunk {
    size_t at, size; /* in the vector, or in the owner's blocks laid end to end */
    int owner;
    int lane; /* which of each node's leaders carries it */
};

struct bm_chunker {
    struct bm_transport *transport;
    const struct bm_task *task;
    bool reduces, spreads, has_blocks;
    int owners; /* 1, or all nodes */
    size_t chunk_size;
    size_t next, count; /* chunks, empty ones included */
};

struct bm_chunker bm_chunker_of(struct bm_transport *transport, const struct bm_task *task);

/* The next chunk that is not empty; false at the end. */
bool bm_chunk_next(struct bm_chunker *chunker, struct bm_network_chunk *chunk);

/* The local rank that carries a chunk on node. */
int bm_chunk_leader(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                    int node);

/* Bring the node's share of a chunk, if it has one, into value on its leader. */
void bm_chunk_collect(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *value);

/* Give a finished chunk, which its leader has in result, to the ranks of the node that want it. */
void bm_chunk_deliver(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      const char *result);

#endif
