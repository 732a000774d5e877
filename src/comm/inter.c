/* The public functions on intercommunicators. */
#include <stdlib.h>

#include "comm/bridge.h"
#include "comm/create.h"
#include "comm/exchange.h"
#include "comm/record.h"
#include "util/error.h"

struct bindmap_inter {
    struct bm_inter_map inter_map;
    struct bm_comm_record *record; /* of the intercommunicator */
};

void bindmap_inter_free(bindmap_inter_t **inter)
{
    if (!inter || !*inter)
        return;
    bm_inter_map_free(&(*inter)->inter_map);
    bm_record_put((*inter)->record);
    free(*inter);
    *inter = NULL;
}

/* Create *inter for intercomm. comm is the communicator of local. The maps are exchanged over
 * bridge, which is intercomm or a duplicate of it. */
static bindmap_status_t make_inter(const bindmap_t *local, MPI_Comm comm, MPI_Comm intercomm,
                                   MPI_Comm bridge, bindmap_inter_t **inter)
{
    bindmap_status_t status = BINDMAP_OK;
    bindmap_inter_t *made = calloc(1, sizeof *made);
    if (!inter)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "the place for the result is null");
    if (!status)
        status = made ? bm_record_get(intercomm, &made->record) : bm_fail_memory();
    struct bm_inter_map inter_map = {0};
    bindmap_status_t agreed = bm_bridge_exchange(local, comm, bridge, status, &inter_map);
    if (agreed || status) {
        bm_inter_map_free(&inter_map);
        bindmap_inter_free(&made);
        return agreed ? agreed : status;
    }
    made->inter_map = inter_map;
    *inter = made;
    return BINDMAP_OK;
}

/* Check the arguments of MPI_Intercomm_create beforehand. The MPI would fail at the leader alone,
 * and leave the rest of its group waiting. */
static bindmap_status_t check_leaders(const bindmap_t *local, int local_leader, MPI_Comm peer_comm,
                                      int remote_leader, int tag)
{
    if (!bm_map_has_rank(local, local_leader))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the local leader %d is not a rank", local_leader);
    if (local->rank != local_leader)
        return BINDMAP_OK;
    if (peer_comm == MPI_COMM_NULL || tag < 0)
        return bm_fail(BINDMAP_ERR_ARGUMENT,
                       "the leader has no peer communicator, or a negative tag");
    int is_inter = 0;
    int size = 0;
    PMPI_Comm_test_inter(peer_comm, &is_inter);
    if (is_inter)
        PMPI_Comm_remote_size(peer_comm, &size);
    else
        PMPI_Comm_size(peer_comm, &size);
    if (remote_leader < 0 || remote_leader >= size)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the remote leader %d is not one of the ranks 0-%d",
                       remote_leader, size - 1);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_inter_create(const bindmap_t *local, int local_leader, MPI_Comm peer_comm,
                                      int remote_leader, int tag, MPI_Comm *intercomm,
                                      bindmap_inter_t **inter)
{
    MPI_Comm comm;
    MPI_Comm made;
    bindmap_status_t status = bm_map_comm(local, &comm);
    if (!status)
        status =
            bm_comm_agree(comm, check_leaders(local, local_leader, peer_comm, remote_leader, tag));
    if (!status)
        status = bm_mpi_status(
            PMPI_Intercomm_create(comm, local_leader, peer_comm, remote_leader, tag, &made),
            "MPI_Intercomm_create");
    if (status)
        return status;
    status = make_inter(local, comm, made, made, intercomm ? inter : NULL);
    if (status || !intercomm)
        PMPI_Comm_free(&made);
    else
        *intercomm = made;
    return status;
}

/* The maximum of value over the remote group. */
static bindmap_status_t remote_max(MPI_Comm intercomm, int value, int *max)
{
    return bm_mpi_status(PMPI_Allreduce(&value, max, 1, MPI_INT, MPI_MAX, intercomm),
                         "MPI_Allreduce");
}

static bool maps_local_group(const bindmap_t *local, MPI_Comm intercomm, MPI_Comm *comm)
{
    if (bm_map_comm(local, comm) != BINDMAP_OK)
        return false;
    MPI_Group mapped;
    MPI_Group group;
    int likeness = MPI_UNEQUAL;
    PMPI_Comm_group(*comm, &mapped);
    PMPI_Comm_group(intercomm, &group);
    PMPI_Group_compare(mapped, group, &likeness);
    PMPI_Group_free(&group);
    PMPI_Group_free(&mapped);
    return likeness == MPI_IDENT;
}

bindmap_status_t bindmap_inter_attach(const bindmap_t *local, MPI_Comm intercomm,
                                      bindmap_inter_t **inter)
{
    /* Check that every rank passed the right map. If one did not, only the intercommunicator
     * reaches all ranks. An allreduce on it returns the remote group's result, so a second one is
     * needed to tell each group its own. */
    MPI_Comm comm = MPI_COMM_NULL;
    int remote_is_wrong = 0;
    int local_is_wrong = 0;
    bindmap_status_t status = bm_comm_check(intercomm, true);
    if (!status)
        status =
            remote_max(intercomm, !maps_local_group(local, intercomm, &comm), &remote_is_wrong);
    if (!status)
        status = remote_max(intercomm, remote_is_wrong, &local_is_wrong);
    if (status)
        return status;
    if (local_is_wrong || remote_is_wrong)
        return bm_fail(BINDMAP_ERR_ARGUMENT,
                       "bindmap_inter_attach: a rank's map is not that of the "
                       "intercommunicator's local group");

    /* A duplicate keeps our messages from matching the program's pending receives. */
    MPI_Comm bridge;
    status = bm_mpi_status(PMPI_Comm_dup(intercomm, &bridge), "MPI_Comm_dup");
    if (status)
        return status;
    status = make_inter(local, comm, intercomm, bridge, inter);
    PMPI_Comm_free(&bridge);
    return status;
}

bindmap_status_t bindmap_inter_merge(const bindmap_inter_t *inter, int high, MPI_Comm *merged,
                                     bindmap_t **map)
{
    if (!inter)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_inter_merge: inter is null");
    MPI_Comm intercomm;
    MPI_Comm made;
    int remote_high = 0;
    high = high != 0;
    bindmap_status_t status = bm_record_comm(inter->record, &intercomm);
    if (!status)
        status = remote_max(intercomm, high, &remote_high);
    if (high == remote_high)
        high = !inter->inter_map.is_low;
    if (!status)
        status = bm_mpi_status(PMPI_Intercomm_merge(intercomm, high, &made), "MPI_Intercomm_merge");
    if (status)
        return status;

    /* Create a new map instead of joining the two. That lets ranks of the two groups prove that
     * they share a node, and leaves one copy of the merged tables on each node. */
    if (!merged || !map)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_inter_merge: a place for a result is null");
    status = bm_comm_create(made, status, map);
    if (status || !merged)
        PMPI_Comm_free(&made);
    else
        *merged = made;
    return status;
}

const bindmap_t *bindmap_inter_remote(const bindmap_inter_t *inter)
{
    return inter ? inter->inter_map.remote : NULL;
}

int bindmap_inter_node(const bindmap_inter_t *inter, int remote_rank)
{
    if (!inter || !bm_map_has_rank(inter->inter_map.remote, remote_rank))
        return BINDMAP_INVALID;
    return bm_inter_map_node(&inter->inter_map, remote_rank);
}

bindmap_level_t bindmap_inter_locality(const bindmap_inter_t *inter, int rank, int remote_rank)
{
    if (!inter || !bm_map_has_rank(inter->inter_map.local, rank) ||
        !bm_map_has_rank(inter->inter_map.remote, remote_rank))
        return BINDMAP_NO_LEVEL;
    return bm_inter_map_locality(&inter->inter_map, rank, remote_rank);
}

int bindmap_inter_nearest(const bindmap_inter_t *inter, int rank)
{
    if (!inter || !bm_map_has_rank(inter->inter_map.local, rank))
        return BINDMAP_INVALID;
    return bm_inter_map_nearest(&inter->inter_map, rank);
}

bindmap_status_t bindmap_inter_pair(const bindmap_inter_t *inter, int *local_partners,
                                    int *remote_partners)
{
    if (!inter)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_inter_pair: inter is null");
    return bm_inter_map_pair(&inter->inter_map, local_partners, remote_partners);
}
