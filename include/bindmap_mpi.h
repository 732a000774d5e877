/* The part of bindmap that needs MPI. The rules at the top of <bindmap.h> hold here too.
 *
 * A collective function follows MPI's rules for collectives on the map's communicator: all ranks
 * call it, in the same order, and from one thread at a time. If it fails on one rank it fails on
 * all, with the same status and the same message in bindmap_last_error. The exception is a null map
 * or communicator. The function then returns BINDMAP_ERR_ARGUMENT at once, because it has no way to
 * tell the other ranks. */
#ifndef BINDMAP_MPI_H
#define BINDMAP_MPI_H

#include <mpi.h>

#include "bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Create the map of the intracommunicator comm, from the CPU masks that its ranks have now.
 *
 * Collective over comm. flags must be 0. The caller frees *map with bindmap_free. The map does not
 * duplicate comm. After comm is freed, queries on the map still work, but collective calls on it
 * fail. */
bindmap_status_t bindmap_create(MPI_Comm comm, unsigned flags, bindmap_t **map);

/* Create the map of comm from the information in the map parent, without communication. Not
 * collective.
 *
 * The caller frees *map, which can outlive parent. Fails with BINDMAP_ERR_ARGUMENT if a process of
 * comm is not in parent, or if the communicator of parent has been freed. */
bindmap_status_t bindmap_derive(const bindmap_t *parent, MPI_Comm comm, bindmap_t **map);

/* Update the map with the masks that its ranks have now, for use after ranks have been rebound.
 * Maps that were derived from it earlier keep the old masks.
 *
 * Collective. No other thread may be using the map. If the call fails, the map is unchanged. */
bindmap_status_t bindmap_refresh(bindmap_t *map);

/* Split the map's communicator into one communicator for each object at level. Each holds the ranks
 * that lie in that object, in rank order.
 *
 * Collective. The caller frees *group. It is MPI_COMM_NULL on a rank that spans several objects of
 * the level, or is in none. */
bindmap_status_t bindmap_split(const bindmap_t *map, bindmap_level_t level, MPI_Comm *group);

/* Split the map's communicator into one communicator for each kind of CPU on each node.
 *
 * Collective. The caller frees *group. It is MPI_COMM_NULL on a rank that has CPUs of several
 * kinds. */
bindmap_status_t bindmap_split_cpu_kind(const bindmap_t *map, MPI_Comm *group);

/* Split as bindmap_split does, at the outermost level that divides the ranks: the first that yields
 * a group which does not hold them all. If level is not NULL, *level is set to that level.
 *
 * To walk down the hierarchy to single ranks, derive a map for *group and call this again. If no
 * level divides the ranks, all of them get MPI_COMM_NULL and BINDMAP_NO_LEVEL. Collective. The
 * caller frees *group. */
bindmap_status_t bindmap_split_next(const bindmap_t *map, bindmap_level_t *level, MPI_Comm *group);

/* Create one communicator that holds the lowest rank of each group that bindmap_split makes at
 * level.
 *
 * Collective. The caller frees *leaders, which is MPI_COMM_NULL on all other ranks. */
bindmap_status_t bindmap_split_leaders(const bindmap_t *map, bindmap_level_t level,
                                       MPI_Comm *leaders);

/* Broadcast the size bytes at buffer from the leader of each node to the other ranks of that node.
 *
 * Collective. size can differ between nodes. If it differs within a node, the call fails with
 * BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_node_bcast(const bindmap_t *map, void *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#include "bindmap/array.h"
#include "bindmap/coll.h"
#include "bindmap/inter.h"
#include "bindmap/phase.h"

#endif
