/* Running a call with any buffers and any operation, on any number of nodes. */
#ifndef BM_COLL_RUN_H
#define BM_COLL_RUN_H

#include "coll/blocks.h"

/* The call has been described and checked, and has its algorithm, which can be the host. If the
 * short path has begun it and met trouble, this ends it. */
enum bm_outcome bm_run_any(struct bm_call *call);

#endif
