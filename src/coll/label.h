/* What a label says of a call, and how a fault is put into words. */
#ifndef BM_COLL_LABEL_H
#define BM_COLL_LABEL_H

#include <mpi.h>

#include "coll/state.h"

/* In place of an algorithm: */
enum {
    BM_LABEL_EMPTY = BM_ALGORITHMS, /* the call moves nothing */
    BM_LABEL_VOTE
};

/* In place of a collective. */
#define BM_LABEL_MAKING BM_COLLECTIVES

#define BM_LABEL_ALGORITHM_SHIFT 5
#define BM_LABEL_ROOT_SHIFT 9

/* Above this, the hosts make a writer wait for its reader too. */
#define BM_MOST_SPILLED ((size_t) 64 << 10)

/* Begin a call, in which all ranks must have the same terms too. */
static inline void bm_label_enter(struct bm_state *state, enum bm_collective collective,
                                  unsigned algorithm, int root, uint64_t terms, size_t bytes)
{
    struct bm_rings *rings = &state->node.rings;
    rings->may_spill = bm_is_one_way(bm_collectives[collective].flow) && bytes <= BM_MOST_SPILLED;
    bm_rings_enter(rings,
                   collective | algorithm << BM_LABEL_ALGORITHM_SHIFT |
                       (bm_has_root(collective) ? (unsigned) root << BM_LABEL_ROOT_SHIFT : 0),
                   terms, bytes);
}

/* Report the fault of state through the error handler of comm, and give the MPI error code. */
int bm_raise_fault(struct bm_state *state, MPI_Comm comm);

#endif
