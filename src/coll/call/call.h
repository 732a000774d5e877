/* The general path of a call, which takes any buffers and operation, on any number of nodes. */
#ifndef BM_COLL_CALL_CALL_H
#define BM_COLL_CALL_CALL_H

#include "coll/call/args.h"
#include "comm/record.h"

#define BM_COLL_PASS (-1)

/* Gives an MPI error code, having called the error handler if need be, or BM_COLL_PASS: the caller
 * must then make the same call to the MPI. */
int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args);

/* End a call of the fast path in which this rank has met an error, or in which a peer with an
 * awkward buffer has asked for a message. Gives an MPI error code, as above. */
int bm_coll_end_fast_call(enum bm_collective collective, struct bm_comm_record *record,
                          struct bm_args args);

#endif
