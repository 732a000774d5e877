/* Locality between the two groups of an intercommunicator. This header is part of <bindmap_mpi.h>,
 * and the rules at the top of that file hold here.
 *
 * Both groups must call bindmap. If a collective call fails on any rank of either group, it fails
 * on all. All ranks of one group must pass maps that were created by the same collective call, or
 * were derived from such maps. Otherwise the call fails with BINDMAP_ERR_ARGUMENT. */
#ifndef BINDMAP_INTER_H
#define BINDMAP_INTER_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The location of every rank in both groups of an intercommunicator. */
typedef struct bindmap_inter bindmap_inter_t;

/* Create an intercommunicator as MPI_Intercomm_create does, and map both of its groups. local is
 * the map of the local group, and takes the place of that group's communicator.
 *
 * Collective over both groups. The caller frees *intercomm and *inter, and both can outlive local.
 * If a leader, peer_comm or tag is invalid, that group gets BINDMAP_ERR_ARGUMENT, but it has no way
 * to tell the other group. */
bindmap_status_t bindmap_inter_create(const bindmap_t *local, int local_leader, MPI_Comm peer_comm,
                                      int remote_leader, int tag, MPI_Comm *intercomm,
                                      bindmap_inter_t **inter);

/* Map both groups of an existing intercommunicator, such as one from MPI_Comm_spawn,
 * MPI_Comm_get_parent, MPI_Comm_connect or MPI_Comm_accept. local must be a map of the
 * intercommunicator's local group, with the ranks in the same order.
 *
 * Collective over both groups. The caller frees *inter, which can outlive local. */
bindmap_status_t bindmap_inter_attach(const bindmap_t *local, MPI_Comm intercomm,
                                      bindmap_inter_t **inter);

/* Merge the two groups as MPI_Intercomm_merge does, and create the map of the merged communicator.
 * If both groups pass the same value of high, the group whose rank 0 has the lower upid comes
 * first.
 *
 * Collective over both groups. The caller frees *merged and *map. */
bindmap_status_t bindmap_inter_merge(const bindmap_inter_t *inter, int high, MPI_Comm *merged,
                                     bindmap_t **map);

/* Free *inter and set it to NULL. The intercommunicator is not freed. Does nothing if inter or
 * *inter is NULL. Not collective. No other thread may be using *inter. */
void bindmap_inter_free(bindmap_inter_t **inter);

/* Return the map of the remote group, or NULL for a bad argument. The map belongs to inter, and can
 * be used only for queries. */
const bindmap_t *bindmap_inter_remote(const bindmap_inter_t *inter);

/* Return the node of remote_rank in the local map's numbering, or BINDMAP_INVALID for a bad
 * argument. Nodes that hold only remote ranks are numbered after the nodes of the local map. */
int bindmap_inter_node(const bindmap_inter_t *inter, int remote_rank);

/* Return the locality, as bindmap_locality defines it, of rank in the local group and remote_rank
 * in the remote group. */
bindmap_level_t bindmap_inter_locality(const bindmap_inter_t *inter, int rank, int remote_rank);

/* Return the remote rank that is nearest to rank of the local group, or BINDMAP_INVALID for a bad
 * argument. Of several equally near ranks, the lowest is returned. */
int bindmap_inter_nearest(const bindmap_inter_t *inter, int rank);

/* Give each rank of the larger group a partner in the smaller group, preferring near ones. The
 * numbers of ranks that the partners serve differ by at most one. Both groups compute the same
 * pairing without communication.
 *
 * local_partners[r] is set to the remote partner of rank r of the local group, and
 * remote_partners[r] to the local partner of rank r of the remote group. For a rank with several
 * partners, the lowest is written. Each array has one element for each rank of its group, or is
 * NULL. Fails with BINDMAP_ERR_ARGUMENT or BINDMAP_ERR_MEMORY. */
bindmap_status_t bindmap_inter_pair(const bindmap_inter_t *inter, int *local_partners,
                                    int *remote_partners);

#ifdef __cplusplus
}
#endif

#endif
