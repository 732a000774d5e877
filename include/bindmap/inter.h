/* Locality across an intercommunicator. Part of <bindmap_mpi.h>, whose rules hold here.
 * Both groups must call bindmap. A failure on any rank of either is returned on all. The ranks of
 * one group pass maps that stem from the same creation (else BINDMAP_ERR_ARGUMENT). */
#ifndef BINDMAP_INTER_H
#define BINDMAP_INTER_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where the ranks of both groups of an intercommunicator are. */
typedef struct bindmap_inter bindmap_inter_t;

/* MPI_Intercomm_create, with the map of the local group in place of its communicator.
 *
 * Collective over both groups. The caller frees *intercomm and *inter; either can outlive local.
 * A group with a bad leader, peer_comm or tag gets BINDMAP_ERR_ARGUMENT, but has no way to tell the
 * other. */
bindmap_status_t bindmap_inter_create(const bindmap_t *local, int local_leader, MPI_Comm peer_comm,
                                      int remote_leader, int tag, MPI_Comm *intercomm,
                                      bindmap_inter_t **inter);

/* Learn the remote group of an intercommunicator from MPI_Comm_spawn, MPI_Comm_get_parent,
 * MPI_Comm_connect or MPI_Comm_accept. local maps its local group, in the same order.
 *
 * Collective over both groups. The caller frees *inter, which can outlive local. */
bindmap_status_t bindmap_inter_attach(const bindmap_t *local, MPI_Comm intercomm,
                                      bindmap_inter_t **inter);

/* MPI_Intercomm_merge, and the map of the result. Where both groups pass the same high, the one
 * whose rank 0 has the lower upid comes first.
 *
 * Collective over both groups. The caller frees *merged and *map. */
bindmap_status_t bindmap_inter_merge(const bindmap_inter_t *inter, int high, MPI_Comm *merged,
                                     bindmap_t **map);

/* Free *inter, but not its communicator, and set it to NULL; null is fine. Not collective. No
 * other thread may be using it. */
void bindmap_inter_free(bindmap_inter_t **inter);

/* The map of the remote group, for queries. It belongs to inter. NULL for a bad argument. */
const bindmap_t *bindmap_inter_remote(const bindmap_inter_t *inter);

/* The node of remote_rank, as the local map numbers it. Nodes that only the remote group is on
 * follow the local ones. BINDMAP_INVALID for a bad argument. */
int bindmap_inter_node(const bindmap_inter_t *inter, int remote_rank);

/* bindmap_locality for a rank of the local group and one of the remote group. */
bindmap_level_t bindmap_inter_locality(const bindmap_inter_t *inter, int rank, int remote_rank);

/* The lowest of the remote ranks nearest to rank. BINDMAP_INVALID for a bad argument. */
int bindmap_inter_nearest(const bindmap_inter_t *inter, int rank);

/* Give each rank of the larger group a partner in the smaller, nearest first, so that the loads
 * of the partners differ by at most one. Both groups get the same answer, with no message.
 *
 * local_partners[r] is the remote partner of local rank r, and remote_partners[r] the local
 * partner of remote rank r; for a rank with several it is the lowest. Each array has its group's
 * size, or is NULL. Fails with BINDMAP_ERR_ARGUMENT or BINDMAP_ERR_MEMORY. */
bindmap_status_t bindmap_inter_pair(const bindmap_inter_t *inter, int *local_partners,
                                    int *remote_partners);

#ifdef __cplusplus
}
#endif

#endif
