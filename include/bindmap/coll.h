/* Collective operations on a map. This header is part of <bindmap_mpi.h>, and the rules at the top
 * of that file hold here, with one difference: as in MPI, an error is reported only on the ranks
 * that detect it.
 *
 * Each function performs the MPI collective of the same name on the map's communicator. It takes
 * the same arguments, including MPI_IN_PLACE. All ranks must call bindmap's function; it does not
 * match a call of MPI's function on another rank. The first call with a map synchronises all ranks.
 * It sets up shared memory and two private communicators, which last until the map's communicator
 * is freed. If that set-up fails, or the MPI library is faster for a call, the call is passed to
 * the MPI library.
 *
 * An invalid argument invokes the communicator's error handler. If the handler returns, the
 * function returns BINDMAP_ERR_MPI. If the map is NULL, or its communicator has been freed, the
 * function returns BINDMAP_ERR_ARGUMENT. */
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
