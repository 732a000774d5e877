/* The operations of creation, over an MPI communicator. */
#ifndef BM_COMM_EXCHANGE_H
#define BM_COMM_EXCHANGE_H

#include "comm/status.h"
#include "create/exchange.h"

struct bm_mpi_exchange {
    struct bm_exchange x;
    MPI_Comm comm;
    MPI_Comm node;    /* comm itself on one node */
    MPI_Comm leaders; /* MPI_COMM_NULL on one node, and on ranks that do not lead */
};

struct bm_mpi_exchange bm_mpi_exchange(MPI_Comm comm);

/* Collective. Give all ranks the status and the error line of the lowest rank that failed. */
bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status);

#define BM_NO_COLOUR (-1)

/* MPI_Comm_split in rank order, by a colour from 0, BM_NO_COLOUR or BM_GROUP_BY_HOST. A failure is
 * agreed and returned, whatever the error handler of comm. */
bindmap_status_t bm_comm_split(MPI_Comm comm, int colour, MPI_Comm *part);

/* The caller's colour for grouping the ranks of map into its nodes. */
int bm_node_colour(const bindmap_t *map);

/* The group operation without the communicator of the leaders. */
bindmap_status_t bm_mpi_exchange_group(struct bm_mpi_exchange *exchange, int colour);

/* Free the communicators that grouping made. */
void bm_mpi_exchange_free(struct bm_mpi_exchange *exchange);

#endif
