/* The public collectives, such as bindmap_allreduce, which take a map in place of a
 * communicator. */
#include "coll/call/call.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "coll/data/gpu.h"
#include "coll/data/types.h"
#include "coll/setup/lifecycle.h"
#include "comm/running.h"

/* MPICH before 4.1 crashes on a long reduction in place to a root other than 0, and the MPIs that
 * derive from it may too. */
static bool needs_copy_to_reduce(void)
{
    const struct bm_running_mpi *mpi = bm_running_mpi();
    return mpi->vendor == BM_MPICH ? mpi->major * 100 + mpi->minor < 401
                                   : mpi->vendor != BM_OPEN_MPI;
}

/* Have such an MPI reduce from a copy of the root's buffer. */
static int reduce_copy(const bindmap_t *map, const struct bm_args *args)
{
    const struct bm_buffer_args *side = &args->receive;
    const struct bm_type *known = bm_type_entry(side->type);
    if (args->send.address != MPI_IN_PLACE || args->root == 0 || map->rank != args->root ||
        side->count <= 0 || side->count > INT_MAX || !side->address || !known->size ||
        !needs_copy_to_reduce() || bm_gpu_may_hold(side->address))
        return BM_COLL_PASS;
    MPI_Count lower, extent;
    PMPI_Type_get_true_extent_x(side->type, &lower, &extent);
    size_t bytes = (size_t) (side->count - 1) * known->extent + (size_t) extent;
    void *copy = malloc(bytes);
    if (!copy)
        return BM_COLL_PASS;
    int code = PMPI_Reduce(memcpy(copy, side->address, bytes), (void *) side->address,
                           (int) side->count, side->type, args->op, args->root, args->comm);
    free(copy);
    return code;
}

/* Serve a collective on the map's communicator, or else have the MPI run it. */
static bindmap_status_t call(const bindmap_t *map, enum bm_collective collective,
                             struct bm_args args)
{
    bindmap_status_t status = bm_map_comm(map, &args.comm);
    if (status)
        return status;
    bm_coll_set_up_for_map(map);
    int code = bm_coll_call_any(collective, &args);
    if (code == BM_COLL_PASS && collective == BM_REDUCE)
        code = reduce_copy(map, &args);
    return bm_mpi_status(code == BM_COLL_PASS ? bm_call_mpi(collective, &args) : code,
                         bm_collectives[collective].function);
}

/* The fields of a struct bm_args, from the parameters of the functions below. */
#define SIDE(ADDRESS, COUNT, TYPE) .address = ADDRESS, .count = COUNT, .type = TYPE
#define REDUCTION {SIDE(send, count, type)}, {SIDE(receive, count, type)}, .op = op
#define SIDES                                                                                      \
    .send = {SIDE(send, send_count, send_type)},                                                   \
    .receive = {SIDE(receive, receive_count, receive_type)}

bindmap_status_t bindmap_barrier(const bindmap_t *map)
{
    return call(map, BM_BARRIER, (struct bm_args){0});
}

bindmap_status_t bindmap_bcast(const bindmap_t *map, void *buffer, int count, MPI_Datatype type,
                               int root)
{
    struct bm_buffer_args side = {SIDE(buffer, count, type)};
    return call(map, BM_BCAST, (struct bm_args){side, side, .root = root});
}

bindmap_status_t bindmap_reduce(const bindmap_t *map, const void *send, void *receive, int count,
                                MPI_Datatype type, MPI_Op op, int root)
{
    return call(map, BM_REDUCE, (struct bm_args){REDUCTION, .root = root});
}

bindmap_status_t bindmap_allreduce(const bindmap_t *map, const void *send, void *receive, int count,
                                   MPI_Datatype type, MPI_Op op)
{
    return call(map, BM_ALLREDUCE, (struct bm_args){REDUCTION});
}

bindmap_status_t bindmap_reduce_scatter_block(const bindmap_t *map, const void *send, void *receive,
                                              int count, MPI_Datatype type, MPI_Op op)
{
    return call(map, BM_REDUCE_SCATTER_BLOCK, (struct bm_args){REDUCTION});
}

bindmap_status_t bindmap_gather(const bindmap_t *map, const void *send, int send_count,
                                MPI_Datatype send_type, void *receive, int receive_count,
                                MPI_Datatype receive_type, int root)
{
    return call(map, BM_GATHER, (struct bm_args){SIDES, .root = root});
}

bindmap_status_t bindmap_scatter(const bindmap_t *map, const void *send, int send_count,
                                 MPI_Datatype send_type, void *receive, int receive_count,
                                 MPI_Datatype receive_type, int root)
{
    return call(map, BM_SCATTER, (struct bm_args){SIDES, .root = root});
}

bindmap_status_t bindmap_allgather(const bindmap_t *map, const void *send, int send_count,
                                   MPI_Datatype send_type, void *receive, int receive_count,
                                   MPI_Datatype receive_type)
{
    return call(map, BM_ALLGATHER, (struct bm_args){SIDES});
}

bindmap_status_t bindmap_alltoall(const bindmap_t *map, const void *send, int send_count,
                                  MPI_Datatype send_type, void *receive, int receive_count,
                                  MPI_Datatype receive_type)
{
    return call(map, BM_ALLTOALL, (struct bm_args){SIDES});
}
