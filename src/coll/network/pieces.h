/* How a pipeline cuts a call into pieces, and what happens to a piece inside a node.
 *
 * Each piece has an owner among the nodes. It is first collected there, if it is reduced, and then
 * spread from there, if all ranks get it. The owner is the root's node, or that of the ranks whose
 * blocks the piece is part of; in an allreduce the nodes take turns. */
#ifndef BM_COLL_NETWORK_PIECES_H
#define BM_COLL_NETWORK_PIECES_H

#include "coll/network/algorithms.h"

struct bm_cut {
    size_t at, size; /* in the vector, or in the owner's blocks laid end to end */
    int owner;
    int lane; /* which of each node's leaders carries it */
};

struct bm_cutter {
    struct bm_link *link;
    const struct bm_task *task;
    bool reduces, spreads, has_blocks;
    int owners; /* 1, or all nodes */
    size_t piece;
    size_t next, count; /* pieces, empty ones included */
};

struct bm_cutter bm_cutter_of(struct bm_link *link, const struct bm_task *task);

/* The next piece that is not empty; false at the end. */
bool bm_cut_next(struct bm_cutter *cutter, struct bm_cut *cut);

/* The local rank that carries a piece on node. */
int bm_cut_leader(const struct bm_cutter *cutter, const struct bm_cut *cut, int node);

/* Bring the node's share of a piece, if it has one, into value on its leader. */
void bm_cut_collect(const struct bm_cutter *cutter, const struct bm_cut *cut, char *value);

/* Give a finished piece, which its leader has in result, to the ranks of the node that want it. */
void bm_cut_deliver(const struct bm_cutter *cutter, const struct bm_cut *cut, const char *result);

#endif
