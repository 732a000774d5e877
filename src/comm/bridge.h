/* Exchanging maps between the two groups of an intercommunicator. */
#ifndef BM_COMM_BRIDGE_H
#define BM_COMM_BRIDGE_H

#include "bindmap_mpi.h"
#include "create/inter_map.h"

/* Fill in *inter_map with the maps of both groups of bridge, an intercommunicator that carries no
 * other messages. local is the map of bridge's local group, and comm is that map's communicator.
 *
 * Collective over both groups. status is the caller's status so far. All ranks of both groups
 * return the same status. The caller frees *inter_map, also on failure. */
bindmap_status_t bm_bridge_exchange(const bindmap_t *local, MPI_Comm comm, MPI_Comm bridge,
                                    bindmap_status_t status, struct bm_inter_map *inter_map);

#endif
