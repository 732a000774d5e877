/* An MPI operation on an MPI datatype, as a reducer of packed bytes. */
#ifndef BM_COLL_REDUCTION_H
#define BM_COLL_REDUCTION_H

#include "coll/data/buffer.h"
#include "coll/node/node.h"

struct bm_reduction {
    struct bm_reducer reducer; /* first, so that its combine can reach the rest */
    MPI_Op op;
    MPI_Comm comm;
    struct bm_buffer layout; /* of the operands; its address is not used */
    char *memory;
    char *operand[2]; /* room for a block each, laid out as the type says */
    int *code;        /* gets the first error */
};

/* Make the reducer work without a kernel, and make room for bm_reduction_expand. The caller has set
 * everything else, and frees memory. False if out of memory. */
bool bm_reduction_prepare(struct bm_reduction *reduction);

/* Lay size packed bytes out as the host and the program expect them, in operand number which if
 * they need to move; and back. */
char *bm_reduction_expand(const struct bm_reduction *reduction, int which, const char *packed,
                          size_t size);
void bm_reduction_compact(const struct bm_reduction *reduction, char *packed, char *expanded,
                          size_t size);

#endif
