/* The collectives with MPI's arguments, as the preload library offers them. */
#ifndef TEST_COLL_CALLS_H
#define TEST_COLL_CALLS_H

#include "coll/call/fast.h"
#include "coll/setup/lifecycle.h"

#define SIDE(ADDRESS, COUNT, TYPE)                                                                 \
    {                                                                                              \
        .address = ADDRESS, .count = COUNT, .type = TYPE                                           \
    }

#define TWO_SIDES(NAME, ID)                                                                        \
    static inline int NAME(const void *send, MPI_Count send_count, MPI_Datatype send_type,         \
                           void *receive, MPI_Count receive_count, MPI_Datatype receive_type,      \
                           MPI_Op op, int root, MPI_Comm comm)                                     \
    {                                                                                              \
        struct bm_args args = {SIDE(send, send_count, send_type),                                  \
                               SIDE(receive, receive_count, receive_type),                         \
                               op,                                                                 \
                               root,                                                               \
                               comm,                                                               \
                               false};                                                             \
        return bm_coll_call(ID, &args);                                                            \
    }
#define COLLECTIVE(ID, NAME, ...) TWO_SIDES(offer_##NAME, BM_##ID)
#include "coll/collectives.def"

#define bm_coll_barrier(comm)                                                                      \
    offer_barrier(NULL, 0, MPI_INT, NULL, 0, MPI_INT, MPI_OP_NULL, 0, comm)
#define bm_coll_bcast(data, n, type, ...)                                                          \
    offer_bcast(data, n, type, data, n, type, MPI_OP_NULL, __VA_ARGS__)
#define bm_coll_reduce(in, out, n, type, ...) offer_reduce(in, n, type, out, n, type, __VA_ARGS__)
#define bm_coll_allreduce(in, out, n, type, op, comm)                                              \
    offer_allreduce(in, n, type, out, n, type, op, 0, comm)
#define bm_coll_reduce_scatter_block(in, out, n, type, op, comm)                                   \
    offer_reduce_scatter_block(in, n, type, out, n, type, op, 0, comm)
#define bm_coll_gather(a, b, c, d, e, f, ...)                                                      \
    offer_gather(a, b, c, d, e, f, MPI_OP_NULL, __VA_ARGS__)
#define bm_coll_scatter(a, b, c, d, e, f, ...)                                                     \
    offer_scatter(a, b, c, d, e, f, MPI_OP_NULL, __VA_ARGS__)
#define bm_coll_allgather(a, b, c, d, e, f, comm)                                                  \
    offer_allgather(a, b, c, d, e, f, MPI_OP_NULL, 0, comm)
#define bm_coll_alltoall(a, b, c, d, e, f, comm)                                                   \
    offer_alltoall(a, b, c, d, e, f, MPI_OP_NULL, 0, comm)

#endif
