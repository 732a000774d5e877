/* bindmap for MPI programs. The rules at the top of <bindmap.h> hold here too.
 *
 * A collective function follows MPI's rules for collectives on the map's communicator: all ranks
 * call it, in the same order, one thread at a time. If it fails on one rank it fails on all, with
 * the same status and the same bindmap_last_error. A null map or communicator is the exception:
 * it gives BINDMAP_ERR_ARGUMENT at once, as there is no way to tell the others.
 */
#ifndef BINDMAP_MPI_H
#define BINDMAP_MPI_H

#include <mpi.h>

#include "bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Map the ranks of the intracommunicator comm, with the masks that they have now.
 *
 * Collective over comm. flags must be 0. The caller frees *map. The map takes no MPI context of
 * its own: once comm is freed, queries still work and collective calls on the map fail. */
bindmap_status_t bindmap_create(MPI_Comm comm, unsigned flags, bindmap_t **map);

/* Map comm from what parent knows, with no message. Not collective.
 *
 * The caller frees *map, which can outlive parent. Fails with BINDMAP_ERR_ARGUMENT if a process
 * of comm is not in parent, or if parent's communicator has been freed. */
bindmap_status_t bindmap_derive(const bindmap_t *parent, MPI_Comm comm, bindmap_t **map);

/* Read every rank's mask again, after rebinding. Maps derived earlier keep the old masks.
 *
 * Collective. No other thread may be using the map. On failure the map is unchanged. */
bindmap_status_t bindmap_refresh(bindmap_t *map);

/* Group the ranks that share one object at level, in rank order.
 *
 * Collective. The caller frees *group, which is MPI_COMM_NULL on a rank that spans several such
 * objects or has none. */
bindmap_status_t bindmap_split(const bindmap_t *map, bindmap_level_t level, MPI_Comm *group);

/* Group the ranks of a node that run on the same kind of CPU.
 *
 * Collective. The caller frees *group, which is MPI_COMM_NULL on a rank with several kinds. */
bindmap_status_t bindmap_split_cpu_kind(const bindmap_t *map, MPI_Comm *group);

/* Split at the outermost level that really divides the ranks, and set *level (if not NULL) to it.
 *
 * Derive a map for *group and call again to go down to single ranks. Where no level divides the
 * ranks, all get MPI_COMM_NULL and BINDMAP_NO_LEVEL. Collective. The caller frees *group. */
bindmap_status_t bindmap_split_next(const bindmap_t *map, bindmap_level_t *level, MPI_Comm *group);

/* Join the lowest rank of each group of bindmap_split at level.
 *
 * Collective. The caller frees *leaders, which is MPI_COMM_NULL on the other ranks. */
bindmap_status_t bindmap_split_leaders(const bindmap_t *map, bindmap_level_t level,
                                       MPI_Comm *leaders);

/* Copy size bytes at buffer from each node's leader to the other ranks of its node.
 *
 * Collective. size can differ between nodes but not within one (BINDMAP_ERR_ARGUMENT). */
bindmap_status_t bindmap_node_bcast(const bindmap_t *map, void *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#include "bindmap/array.h"
#include "bindmap/coll.h"
#include "bindmap/inter.h"
#include "bindmap/phase.h"

#endif
