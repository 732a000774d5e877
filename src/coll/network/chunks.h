/* How the pipeline of pipeline.c cuts a call into chunks, and what happens to a chunk inside a
 * node.
 *
 * Each chunk has an owner, which is a node. In a collective that reduces, the chunk is first
 * reduced towards its owner. If all ranks get the result, the chunk is then spread from its owner.
 *
 *   collective       owner                               reduces   spreads
 *   bcast            the root's node                     no        yes
 *   reduce           the root's node                     yes       no
 *   allreduce        each node in turn                   yes       yes
 *   allgather        the node whose blocks it holds      no        yes
 *   reduce-scatter   the node whose blocks it holds      yes       no */
#ifndef BM_COLL_NETWORK_CHUNKS_H
#define BM_COLL_NETWORK_CHUNKS_H

#include "coll/network/algorithms.h"

struct bm_network_chunk {
    size_t at, size; /* in the vector, or in the blocks of the owner's ranks laid end to end */
    int owner;
    int lane;   /* selects the leader that handles the chunk on each node; see BM_LANES */
    int leader; /* that leader on this node, as a local rank */
};

/* An iterator over the chunks of a call. It yields the same sequence on every rank. */
struct bm_chunker {
    struct bm_transport *transport;
    struct bm_node *node;           /* the transport's */
    const struct bm_layout *layout; /* of the communicator */
    const struct bm_task *task;
    bool reduces, spreads, has_blocks; /* has_blocks: an allgather or a reduce-scatter */
    int owners; /* 1 if the call has a root, and otherwise the number of nodes */
    struct bm_location root;
    size_t chunk_size;
    size_t next, count; /* the next chunk's index, and the total; empty chunks count too */
};

struct bm_chunker bm_chunker_of(struct bm_transport *transport, const struct bm_task *task);

/* Get the next chunk that is not empty. Returns false at the end. */
bool bm_chunk_next(struct bm_chunker *chunker, struct bm_network_chunk *chunk);

/* The local rank that sends and receives chunk on node. On the root's node it is the root. */
int bm_chunk_leader(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                    int node);

/* Reduce or gather this node's contribution to chunk, if it has one, into value on the chunk's
 * leader. All ranks of the node call this, and the others pass NULL. */
void bm_chunk_collect(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *value);

/* Copy a finished chunk from result on its leader to the ranks of this node that receive it. All
 * ranks of the node call this, and the others pass NULL. */
void bm_chunk_deliver(const struct bm_chunker *chunker, const struct bm_network_chunk *chunk,
                      char *result);

#endif
