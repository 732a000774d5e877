/* The communicator behind a map, and agreement between its ranks. */
#ifndef BM_COMM_CONTEXT_H
#define BM_COMM_CONTEXT_H

#include "bindmap_mpi.h"

/* The map's communicator. Fails with BINDMAP_ERR_ARGUMENT if the map is null, has none, or has
 * outlived it. */
bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm);

/* Collective. Give all ranks the status and the error line of the lowest rank that failed. */
bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status);

/* BINDMAP_OK for MPI_SUCCESS; else BINDMAP_ERR_MPI, with a line that names call. */
bindmap_status_t bm_mpi_status(int code, const char *call);

#endif
