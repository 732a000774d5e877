/* Laying a call's buffers out as an algorithm wants them, and putting the result back.
 *
 * Only its own rank knows that a buffer has gaps or is in GPU memory, yet all must take one path.
 * So the owner of a small one has the host copy it, and joins in as usual. Its long blocks in a
 * gather, a scatter or an all-to-all go as the host's messages. For other large calls, run.c holds
 * a vote. */
#ifndef BM_COLL_STAGE_H
#define BM_COLL_STAGE_H

#include "coll/blocks.h"

struct bm_stage {
    struct bm_call *call;
    bool in_is_plain, out_is_plain; /* the CPU can use it as it is */
    char *in, *out;                 /* copies of those that are not */
    struct bm_task task;
};

/* This has no effect yet. */
struct bm_stage bm_stage_of(struct bm_call *call);

/* Make the task. Like the rest, it fails the rings if it cannot. */
void bm_stage_in(struct bm_stage *stage);

/* Put the result in its place, and free the copies. */
void bm_stage_out(struct bm_stage *stage);

#endif
