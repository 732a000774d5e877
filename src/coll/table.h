/* The table of collectives, whose rows are in collectives.def. Nothing here knows MPI. */
#ifndef BM_COLL_TABLE_H
#define BM_COLL_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum bm_collective {
#define COLLECTIVE(ID, ...) BM_##ID,
#include "coll/collectives.def"
    BM_COLLECTIVES
};

enum bm_algorithm {
    BM_ALGORITHM_HOST,   /* the host MPI takes the whole call */
    BM_ALGORITHM_FLAT,   /* readers take data straight from the rank that has it */
    BM_ALGORITHM_TREE,   /* data follows the tree of the bind map */
    BM_ALGORITHM_SLICES, /* every rank reduces a slice */
    BM_ALGORITHMS
};

enum bm_flow {
    BM_FLOW_NOTHING,
    BM_FLOW_ROOT_TO_ALL,
    BM_FLOW_ALL_TO_ROOT,
    BM_FLOW_ALL_TO_ALL
};

/* What a buffer holds. */
enum bm_blocks {
    BM_BLOCKS_ONE,
    BM_BLOCKS_EACH /* a block for each rank */
};

/* In the header, so that the compiler drops from a call all that its collective does not need. */
static const struct bm_collective_row {
    const char *name; /* in lower case */
    const char *host; /* the MPI function */
    enum bm_flow flow;
    enum bm_blocks send, receive;
    bool reduces;
} bm_collectives[BM_COLLECTIVES] = {
#define COLLECTIVE(ID, NAME, HOST, ARGUMENTS, FLOW, SEND, RECEIVE, REDUCES, ...)                   \
    {#NAME, "MPI_" #HOST, BM_FLOW_##FLOW, BM_BLOCKS_##SEND, BM_BLOCKS_##RECEIVE, REDUCES},
#include "coll/collectives.def"
};

static inline const char *bm_collective_name(enum bm_collective collective)
{
    return bm_collectives[collective].name;
}

static inline bool bm_has_root(enum bm_collective collective)
{
    enum bm_flow flow = bm_collectives[collective].flow;
    return flow == BM_FLOW_ROOT_TO_ALL || flow == BM_FLOW_ALL_TO_ROOT;
}

/* The size of the largest buffer on any of ranks ranks, for blocks of bytes. */
static inline size_t bm_volume(enum bm_collective collective, size_t bytes, int ranks)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    return row->send || row->receive ? bytes * (size_t) ranks : bytes;
}

#endif
