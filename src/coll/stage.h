/* Running a call with any buffers and any operation, on any number of nodes. */
#ifndef BM_COLL_STAGE_H
#define BM_COLL_STAGE_H

#include "coll/data/buffer.h"
#include "coll/state.h"
#include "comm/record.h"

struct bm_call {
    enum bm_collective collective;
    enum bm_algorithm algorithm;
    MPI_Comm comm;
    struct bm_record *record;
    int root;
    size_t bytes; /* of one block; the same on all ranks */
    struct bm_buffer in, out;
    bool loads_out; /* out holds input too, or is not wholly written */
    MPI_Op op;
    enum bm_op known_op; /* BM_OPS for the program's own */
    int code;            /* an error, for which the handler has been called */
};

/* The task, given where the bytes of the call's buffers are; NULL for one that it lacks. */
static inline struct bm_task bm_call_task(const struct bm_call *call, char *in, char *out)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    struct bm_task task = {in, out, call->bytes, call->out.block, call->root, NULL};
    size_t rank = (size_t) call->record->rank;
    if (!in)
        task.in = row->receive && !row->send ? out + rank * task.stride : out;
    if (!out && row->flow == BM_FLOW_ROOT_TO_ALL)
        task.out = row->send ? in + rank * task.bytes : in;
    return task;
}

/* The host adds in another order than we do, and the same sum must not change as a communicator
 * grows older. */
bool bm_call_depends_on_order(const struct bm_call *call);

enum bm_outcome bm_call_stage(struct bm_call *call);

#endif
