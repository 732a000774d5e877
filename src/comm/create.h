/* Creating the map of a communicator, for callers inside bindmap. */
#ifndef BM_COMM_CREATE_H
#define BM_COMM_CREATE_H

#include "bindmap_mpi.h"

/* Do what bindmap_create does, for an intracommunicator that is known to be valid. status is the
 * caller's status so far; if it is a failure, the call fails on all ranks. */
bindmap_status_t bm_comm_create(MPI_Comm comm, bindmap_status_t status, bindmap_t **map);

/* Do what bm_comm_create does, but without looking for GPUs and NICs, which take most of the time
 * of discovering a machine. */
bindmap_status_t bm_comm_create_without_devices(MPI_Comm comm, bindmap_status_t status,
                                                bindmap_t **map);

#endif
