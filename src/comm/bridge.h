/* The exchange between the two groups of an intercommunicator. */
#ifndef BM_COMM_BRIDGE_H
#define BM_COMM_BRIDGE_H

#include "bindmap_mpi.h"
#include "create/inter_map.h"

/* Learn the remote group of bridge, an intercommunicator with no other traffic, whose local group
 * is that of local and of its communicator comm.
 *
 * Collective over both groups. status is the caller's so far; the result is the same on all ranks
 * of both. The caller frees *inter_map, also on failure. */
bindmap_status_t bm_bridge_exchange(const bindmap_t *local, MPI_Comm comm, MPI_Comm bridge,
                                    bindmap_status_t status, struct bm_inter_map *inter_map);

#endif
