/* One call of a collective, after its arguments have been checked. */
#ifndef BM_COLL_CALL_H
#define BM_COLL_CALL_H

#include "coll/buffer.h"
#include "coll/state.h"

struct bm_call {
    enum bm_collective collective;
    enum bm_algorithm algorithm;
    MPI_Comm comm;
    struct bm_state *state;
    int root;
    size_t bytes; /* of one block; the same on all ranks */
    struct bm_buffer in, out;
    bool loads_out; /* out holds input too, or is not wholly written */
    MPI_Op op;
    enum bm_op known_op; /* BM_OPS for the program's own */
    int code;            /* what the entry point returns */
};

static inline bool bm_reduces(enum bm_collective collective)
{
    return collective == BM_REDUCE || collective == BM_ALLREDUCE ||
           collective == BM_REDUCE_SCATTER_BLOCK;
}

/* The size of the largest buffer on any rank. */
static inline size_t bm_call_volume(const struct bm_call *call)
{
    bool is_vector = call->collective == BM_BCAST || call->collective == BM_REDUCE ||
                     call->collective == BM_ALLREDUCE;
    return is_vector ? call->bytes : call->bytes * (size_t) call->state->size;
}

/* The task, given where the bytes of the call's buffers are; NULL for one that it lacks. */
static inline struct bm_task bm_call_task(const struct bm_call *call, char *in, char *out)
{
    struct bm_task task = {in, out, call->bytes, call->out.block, call->root, NULL};
    size_t rank = (size_t) call->state->rank;
    bool gathers = call->collective == BM_GATHER || call->collective == BM_ALLGATHER;
    if (!in)
        task.in = gathers ? out + rank * task.stride : out;
    if (!out && call->collective == BM_BCAST)
        task.out = in;
    if (!out && call->collective == BM_SCATTER)
        task.out = in + rank * task.bytes;
    return task;
}

/* Serve a call of any kind that the table does not give to the host. Returns as entry points do. */
int bm_call_serve(struct bm_call call);

#endif
