/* The public collectives on a map. */
#include "coll/life.h"
#include "comm/record.h"

/* The body of each: ours, or else the host's with the same arguments. The last of them is comm. */
#define CALL(ours, host, ...)                                                                      \
    MPI_Comm comm;                                                                                 \
    bindmap_status_t status = bm_map_comm(map, &comm);                                             \
    if (status)                                                                                    \
        return status;                                                                             \
    bm_state_open((struct bm_context *) map->attachment);                                          \
    int code = ours(__VA_ARGS__);                                                                  \
    return bm_mpi_status(code == BM_COLL_PASS ? P##host(__VA_ARGS__) : code, #host)

bindmap_status_t bindmap_barrier(const bindmap_t *map)
{
    CALL(bm_coll_barrier, MPI_Barrier, comm);
}

bindmap_status_t bindmap_bcast(const bindmap_t *map, void *buffer, int count, MPI_Datatype type,
                               int root)
{
    CALL(bm_coll_bcast, MPI_Bcast, buffer, count, type, root, comm);
}

bindmap_status_t bindmap_reduce(const bindmap_t *map, const void *send, void *receive, int count,
                                MPI_Datatype type, MPI_Op op, int root)
{
    CALL(bm_coll_reduce, MPI_Reduce, send, receive, count, type, op, root, comm);
}

bindmap_status_t bindmap_allreduce(const bindmap_t *map, const void *send, void *receive, int count,
                                   MPI_Datatype type, MPI_Op op)
{
    CALL(bm_coll_allreduce, MPI_Allreduce, send, receive, count, type, op, comm);
}

bindmap_status_t bindmap_reduce_scatter_block(const bindmap_t *map, const void *send, void *receive,
                                              int count, MPI_Datatype type, MPI_Op op)
{
    CALL(bm_coll_reduce_scatter_block, MPI_Reduce_scatter_block, send, receive, count, type, op,
         comm);
}

bindmap_status_t bindmap_gather(const bindmap_t *map, const void *send, int send_count,
                                MPI_Datatype send_type, void *receive, int receive_count,
                                MPI_Datatype receive_type, int root)
{
    CALL(bm_coll_gather, MPI_Gather, send, send_count, send_type, receive, receive_count,
         receive_type, root, comm);
}

bindmap_status_t bindmap_scatter(const bindmap_t *map, const void *send, int send_count,
                                 MPI_Datatype send_type, void *receive, int receive_count,
                                 MPI_Datatype receive_type, int root)
{
    CALL(bm_coll_scatter, MPI_Scatter, send, send_count, send_type, receive, receive_count,
         receive_type, root, comm);
}

bindmap_status_t bindmap_allgather(const bindmap_t *map, const void *send, int send_count,
                                   MPI_Datatype send_type, void *receive, int receive_count,
                                   MPI_Datatype receive_type)
{
    CALL(bm_coll_allgather, MPI_Allgather, send, send_count, send_type, receive, receive_count,
         receive_type, comm);
}

bindmap_status_t bindmap_alltoall(const bindmap_t *map, const void *send, int send_count,
                                  MPI_Datatype send_type, void *receive, int receive_count,
                                  MPI_Datatype receive_type)
{
    CALL(bm_coll_alltoall, MPI_Alltoall, send, send_count, send_type, receive, receive_count,
         receive_type, comm);
}
