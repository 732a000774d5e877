/* Laying a call's buffers out as an algorithm wants them, and putting the result back.
 *
 * Only its own rank knows that a buffer has gaps or is in GPU memory, yet all must take one path.
 * So the owner of a small one has the MPI copy it, and joins in as usual. Its long blocks in a
 * gather, a scatter or an all-to-all go as the MPI's messages. For other large calls, call.c holds
 * a vote. */
#ifndef BM_COLL_CALL_STAGE_H
#define BM_COLL_CALL_STAGE_H

#include "coll/call/describe.h"

/* Make the call's task. This and the next fail the rings if they cannot do their work. */
void bm_stage_in(struct bm_call *call);

/* Put the result in its place, and free the copies. */
void bm_stage_out(struct bm_call *call);

#endif
