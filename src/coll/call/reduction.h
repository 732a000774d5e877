/* An MPI operation on an MPI datatype, as a reducer of packed bytes. */
#ifndef BM_COLL_CALL_REDUCTION_H
#define BM_COLL_CALL_REDUCTION_H

#include "coll/call/buffer.h"

struct bm_reduction {
    struct bm_reducer reducer; /* first, so that its combine can reach the rest */
    MPI_Op op;
    struct bm_transport *transport; /* gets any error */
    const struct bm_buffer *input;  /* whose type the operands have */
    char *memory;                   /* the caller frees it */
    char *operand[2];               /* room for a chunk each, laid out as the type says */
};

void bm_reduction_init(struct bm_reduction *reduction, MPI_Op op, const struct bm_buffer *input,
                       size_t unit, struct bm_transport *transport);

/* Call this before the reducer is used. It fails the queues if there is no memory. */
void bm_reduction_prepare(struct bm_reduction *reduction);

#endif
