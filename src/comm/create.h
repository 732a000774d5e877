/* Making the map of a communicator. */
#ifndef BM_COMM_CREATE_H
#define BM_COMM_CREATE_H

#include "bindmap_mpi.h"

/* bindmap_create for a valid intracommunicator, where status is the caller's so far. */
bindmap_status_t bm_comm_create(MPI_Comm comm, bindmap_status_t status, bindmap_t **map);

/* Likewise for a map that need not know of devices, which take most of a discovery's time. */
bindmap_status_t bm_comm_create_without_devices(MPI_Comm comm, bindmap_status_t status,
                                                bindmap_t **map);

#endif
