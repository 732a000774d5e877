/* The general path of a call, which takes any buffers and operation, on any number of nodes. */
#ifndef BM_COLL_CALL_CALL_H
#define BM_COLL_CALL_CALL_H

#include "coll/call/args.h"
#include "comm/record.h"

#define BM_COLL_PASS (-1)

/* Serve a collective call. Returns an MPI error code, after calling the error handler if there is
 * an error. Or returns BM_COLL_PASS, and the caller must then make the same call to the MPI. */
int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args);

/* Finish a call of the fast path in which this rank has met an error, or in which a peer whose
 * buffer is not plain has asked for its block as a message. Returns an MPI error code, after
 * calling the error handler if there is an error. */
int bm_coll_end_fast_call(enum bm_collective collective, struct bm_comm_record *record,
                          struct bm_args args);

#endif
