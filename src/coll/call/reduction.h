/* An MPI operation on an MPI datatype, as a reducer of packed bytes. */
#ifndef BM_COLL_CALL_REDUCTION_H
#define BM_COLL_CALL_REDUCTION_H

#include "coll/call/buffer.h"

struct bm_reduction {
    struct bm_reducer reducer; /* first, so that combine can cast it to this struct */
    MPI_Op op;
    struct bm_transport *transport; /* gets any error */
    const struct bm_buffer *input;  /* the operands have this buffer's type */
    char *memory; /* holds both operands, from their first use on; the caller frees it */
    struct bm_buffer operand[2]; /* room for a chunk each, laid out as the type says */
};

/* Choose a kernel for op on the input's type, if there is one. The algorithms will split the data
 * only at multiples of unit bytes. */
void bm_reduction_init(struct bm_reduction *reduction, MPI_Op op, const struct bm_buffer *input,
                       size_t unit, struct bm_transport *transport);

#endif
