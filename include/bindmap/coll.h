/* Collectives on a map. Part of <bindmap_mpi.h>, whose rules hold here, with one difference: as in
 * MPI, an error is reported only on the ranks that meet it.
 *
 * Each function is the MPI collective of the same name on the map's communicator, with the same
 * arguments, MPI_IN_PLACE included. All ranks must call bindmap's, not some MPI's. The first call
 * with a map holds all ranks, and sets up shared memory and two private communicators, which last
 * until the communicator is freed. Where that fails, or the host
 * MPI is faster, the host does the work.
 *
 * An invalid argument goes to the communicator's error handler; if that returns, the result is
 * BINDMAP_ERR_MPI. A null map, or one whose communicator is gone, gives BINDMAP_ERR_ARGUMENT. */
#ifndef BINDMAP_COLL_H
#define BINDMAP_COLL_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

bindmap_status_t bindmap_barrier(const bindmap_t *map);

bindmap_status_t bindmap_bcast(const bindmap_t *map, void *buffer, int count, MPI_Datatype type,
                               int root);

bindmap_status_t bindmap_reduce(const bindmap_t *map, const void *send, void *receive, int count,
                                MPI_Datatype type, MPI_Op op, int root);

bindmap_status_t bindmap_allreduce(const bindmap_t *map, const void *send, void *receive, int count,
                                   MPI_Datatype type, MPI_Op op);

bindmap_status_t bindmap_reduce_scatter_block(const bindmap_t *map, const void *send, void *receive,
                                              int count, MPI_Datatype type, MPI_Op op);

bindmap_status_t bindmap_gather(const bindmap_t *map, const void *send, int send_count,
                                MPI_Datatype send_type, void *receive, int receive_count,
                                MPI_Datatype receive_type, int root);

bindmap_status_t bindmap_scatter(const bindmap_t *map, const void *send, int send_count,
                                 MPI_Datatype send_type, void *receive, int receive_count,
                                 MPI_Datatype receive_type, int root);

bindmap_status_t bindmap_allgather(const bindmap_t *map, const void *send, int send_count,
                                   MPI_Datatype send_type, void *receive, int receive_count,
                                   MPI_Datatype receive_type);

bindmap_status_t bindmap_alltoall(const bindmap_t *map, const void *send, int send_count,
                                  MPI_Datatype send_type, void *receive, int receive_count,
                                  MPI_Datatype receive_type);

#ifdef __cplusplus
}
#endif

#endif
