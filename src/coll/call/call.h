/* The general path of a call, which takes any buffers and operation, on any number of nodes. */
#ifndef BM_COLL_CALL_CALL_H
#define BM_COLL_CALL_CALL_H

#include "coll/call/args.h"
#include "comm/record.h"

#define BM_COLL_PASS (-1)

/* Gives an MPI error code, having called the error handler if need be, or BM_COLL_PASS: the caller
 * must then make the same call to the MPI. */
int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args);

/* End a call of the fast path in which this rank has met an error, and report that. */
int bm_coll_end_in_error(enum bm_collective collective, struct bm_record *record, int root);

#endif
