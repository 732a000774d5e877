/* One call of a collective, after its arguments have been checked. */
#ifndef BM_COLL_CALL_H
#define BM_COLL_CALL_H

#include "coll/data/buffer.h"
#include "coll/life.h"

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

/* The size of the largest buffer on any of ranks ranks. */
static inline size_t bm_volume(enum bm_collective collective, size_t bytes, int ranks)
{
    bool is_vector =
        collective == BM_BCAST || collective == BM_REDUCE || collective == BM_ALLREDUCE;
    return is_vector ? bytes : bytes * (size_t) ranks;
}

/* The entry points of coll.h, for any arguments. */
__typeof__(bm_coll_barrier) bm_checked_barrier;
__typeof__(bm_coll_bcast) bm_checked_bcast;
__typeof__(bm_coll_reduce) bm_checked_reduce;
__typeof__(bm_coll_allreduce) bm_checked_allreduce, bm_checked_reduce_scatter_block;
__typeof__(bm_coll_gather) bm_checked_gather, bm_checked_scatter;

/* For BM_ALLGATHER and BM_ALLTOALL. */
int bm_checked_exchange(enum bm_collective collective, const void *send, MPI_Count send_count,
                        MPI_Datatype send_type, void *receive, MPI_Count receive_count,
                        MPI_Datatype receive_type, MPI_Comm comm);

/* Serve a call of any kind that the table does not give to the host. Returns as entry points do. */
int bm_call_serve(struct bm_call *call);

#endif
