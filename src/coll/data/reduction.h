/* An MPI operation on an MPI datatype, as a reducer of packed bytes. */
#ifndef BM_COLL_REDUCTION_H
#define BM_COLL_REDUCTION_H

#include "coll/data/buffer.h"
#include "coll/network/link.h"

struct bm_reduction {
    struct bm_reducer reducer; /* first, so that its combine can reach the rest */
    MPI_Op op;
    struct bm_link *link;    /* gets any error */
    struct bm_buffer layout; /* of the operands; its address is not used */
    char *memory;
    char *operand[2]; /* room for a piece each, laid out as the type says */
};

/* Make the reducer work without a kernel. The caller has set everything else, and frees
 * memory. False if out of memory. */
bool bm_reduction_prepare(struct bm_reduction *reduction);

#endif
