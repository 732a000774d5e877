/* The table of collectives, whose rows are in collectives.def. Nothing here knows MPI. */
#ifndef BM_COLL_TABLE_H
#define BM_COLL_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#define BM_REPRODUCIBLE_VARIABLE "BINDMAP_REPRODUCIBLE"

enum bm_collective {
#define COLLECTIVE(ID, ...) BM_##ID,
#include "coll/collectives.def"
    BM_COLLECTIVES
};

enum bm_algorithm {
    BM_ALGORITHM_MPI, /* the MPI takes the whole call */
    /* Inside a node: */
    BM_ALGORITHM_FLAT,   /* readers take data straight from the rank that has it */
    BM_ALGORITHM_TREE,   /* data follows the tiers of the bind map */
    BM_ALGORITHM_SLICES, /* every rank reduces a slice */
    /* Between nodes: */
    BM_ALGORITHM_DOUBLING, /* recursive doubling among the nodes' leaders */
    BM_ALGORITHM_BINARY,   /* a pipeline along a binary tree of the nodes */
    BM_ALGORITHM_RING,     /* a pipeline round the nodes */
    BM_ALGORITHM_BUNDLES,  /* short blocks share a message; long ones go from rank to rank */
    BM_ALGORITHMS
};

/* Which ranks' data reaches which ranks. */
enum bm_flow {
    BM_FLOW_NOTHING,
    BM_FLOW_ROOT_TO_ALL,
    BM_FLOW_ALL_TO_ROOT,
    BM_FLOW_ALL_TO_ALL,
    BM_FLOW_UPWARD,   /* scan: to the rank itself and to all higher ranks */
    BM_FLOW_TO_HIGHER /* exclusive scan: to higher ranks only */
};

/* How a send or receive buffer is divided into blocks. BM_BLOCKS_ONE, which is 0, is a single
 * block. Every other value means one block for each rank. */
enum bm_blocks {
    BM_BLOCKS_ONE,
    BM_BLOCKS_EACH,   /* all of one size */
    BM_BLOCKS_PACKED, /* end to end, with the counts that the ranks receive */
    BM_BLOCKS_LISTED, /* with counts and displacements */
    BM_BLOCKS_TYPED   /* with counts, displacements and types */
};

/* The table is defined in the header so that, where the collective is a constant, the compiler
 * drops all code that the collective does not need. */
static const struct bm_collective_row {
    const char *name;     /* in lower case */
    const char *function; /* the MPI function */
    enum bm_flow flow;
    enum bm_blocks send, receive;
    bool reduces;
} bm_collectives[BM_COLLECTIVES] = {
#define COLLECTIVE(ID, NAME, FUNCTION, FORM, FLOW, SEND, RECEIVE, REDUCES, ...)                    \
    {#NAME, "MPI_" #FUNCTION, BM_FLOW_##FLOW, BM_BLOCKS_##SEND, BM_BLOCKS_##RECEIVE, REDUCES},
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

/* Whether some rank can return from the call before another has entered it. */
static inline bool bm_is_one_way(enum bm_flow flow)
{
    return flow != BM_FLOW_NOTHING && flow != BM_FLOW_ALL_TO_ALL;
}

/* Whether the blocks can differ in size, as in the v- and w-variants and in MPI_Reduce_scatter. */
static inline bool bm_blocks_vary(enum bm_collective collective)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    return row->send > BM_BLOCKS_EACH || row->receive > BM_BLOCKS_EACH;
}

/* Whether each block goes from one rank to one other, so that only those two need to know its size.
 * That is so in gathers, scatters and all-to-alls. */
static inline bool bm_is_pairwise(enum bm_collective collective)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    return !row->reduces && (row->send || (row->receive && bm_has_root(collective)));
}

/* Whether all ranks know a size by which to select an algorithm: that of a block, or of the average
 * block. They do not in Barrier, Gatherv, Scatterv, Alltoallv and Alltoallw. */
static inline bool bm_has_size(enum bm_collective collective)
{
    return bm_collectives[collective].flow != BM_FLOW_NOTHING &&
           !(bm_blocks_vary(collective) && bm_is_pairwise(collective));
}

/* Returns the size of the largest buffer that any rank has in a call, given the size of one block
 * and the number of ranks. */
static inline size_t bm_volume(enum bm_collective collective, size_t bytes, int ranks)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    return row->send || row->receive ? bytes * (size_t) ranks : bytes;
}

#endif
