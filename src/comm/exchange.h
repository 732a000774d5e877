/* The exchange (see create/exchange.h) over an MPI communicator, and helpers for agreeing and
 * splitting. */
#ifndef BM_COMM_EXCHANGE_H
#define BM_COMM_EXCHANGE_H

#include "comm/status.h"
#include "create/exchange.h"

struct bm_mpi_exchange {
    struct bm_exchange x;
    MPI_Comm comm;
    MPI_Comm node;    /* the ranks of this node; comm itself if there is only one node */
    MPI_Comm leaders; /* MPI_COMM_NULL if there is only one node, or this rank is no leader */
};

struct bm_mpi_exchange bm_mpi_exchange(MPI_Comm comm);

/* Collective. If any rank passes a failure, all ranks return the status, and get the error message,
 * of the lowest rank that failed. */
bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status);

#define BM_NO_COLOUR (-1)

/* Split comm, keeping the rank order. colour is a number from 0, BM_NO_COLOUR to get MPI_COMM_NULL,
 * or BM_GROUP_BY_HOST to split by MPI_COMM_TYPE_SHARED. A failure is returned on all ranks. The
 * error handler of comm is bypassed, except under MPI_THREAD_MULTIPLE or when only sessions are in
 * use. */
bindmap_status_t bm_comm_split(MPI_Comm comm, int colour, MPI_Comm *part);

/* The caller's colour for grouping the ranks of map into its nodes. */
int bm_node_colour(const bindmap_t *map);

/* Group the ranks as the exchange's group operation does, but without creating the communicator of
 * the leaders. */
bindmap_status_t bm_mpi_exchange_group(struct bm_mpi_exchange *exchange, int colour);

/* Free the communicators that grouping made. */
void bm_mpi_exchange_free(struct bm_mpi_exchange *exchange);

#endif
