/* Creates, derives and refreshes the map of an MPI communicator. */
#include "comm/create.h"

#include <stdlib.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "comm/running.h"
#include "create/create.h"
#include "launch/identity.h"
#include "launch/launcher.h"
#include "util/error.h"

static bindmap_status_t identify(MPI_Comm comm, struct bm_process *process)
{
    if (!bm_world_is_running())
        return bm_process_identify(-1, -1, process);
    int rank;
    int size;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    bindmap_status_t status = bm_launcher_check(size, bm_running_mpi()->name);
    if (!status)
        status = bm_process_identify(rank, size, process);
    /* MPI_Comm_compare cannot be used here, because it is an error to compare a session's
     * communicator with MPI_COMM_WORLD. */
    process->is_world = comm == MPI_COMM_WORLD;
    return status;
}

static bindmap_status_t create(MPI_Comm comm, bindmap_status_t status, bool skips_devices,
                               bindmap_t **map)
{
    struct bm_process process = {0};
    struct bm_comm_record *record = NULL;
    if (!status)
        status = identify(comm, &process);
    process.skips_devices = skips_devices;
    if (!status)
        status = bm_record_get(comm, &record);
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    bindmap_status_t agreed = bm_create(&exchange.x, status, &process, map);
    bm_mpi_exchange_free(&exchange);
    if (!agreed && !status)
        (*map)->attachment = &record->attachment;
    else
        bm_record_put(record);
    return agreed;
}

bindmap_status_t bm_comm_create(MPI_Comm comm, bindmap_status_t status, bindmap_t **map)
{
    return create(comm, status, false, map);
}

bindmap_status_t bm_comm_create_without_devices(MPI_Comm comm, bindmap_status_t status,
                                                bindmap_t **map)
{
    return create(comm, status, true, map);
}

bindmap_status_t bindmap_create(MPI_Comm comm, unsigned flags, bindmap_t **map)
{
    bindmap_status_t status = bm_comm_check(comm, false);
    if (status)
        return status;
    if (flags || !map)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_create: unknown flags or a null map");
    return bm_comm_create(comm, status, map);
}

bindmap_status_t bindmap_refresh(bindmap_t *map)
{
    MPI_Comm comm;
    bindmap_t *fresh;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (!status)
        status = bm_comm_create(comm, BINDMAP_OK, &fresh);
    if (status)
        return status;
    bindmap_t old = *map;
    *map = *fresh;
    *fresh = old;
    bindmap_free(&fresh);
    return BINDMAP_OK;
}

/* Build the rank map from each rank of comm to its rank in parent. */
static bindmap_status_t translate(MPI_Comm comm, MPI_Comm parent, struct bm_rankmap *picks)
{
    int size;
    PMPI_Comm_size(comm, &size);
    int *ranks = calloc(2 * (size_t) size, sizeof *ranks);
    if (!ranks)
        return bm_fail_memory();
    int *found = ranks + size;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;

    MPI_Group from;
    MPI_Group to;
    PMPI_Comm_group(comm, &from);
    PMPI_Comm_group(parent, &to);
    bindmap_status_t status = bm_mpi_status(
        PMPI_Group_translate_ranks(from, size, ranks, to, found), "MPI_Group_translate_ranks");
    PMPI_Group_free(&to);
    PMPI_Group_free(&from);
    for (int rank = 0; rank < size && !status; rank++)
        if (found[rank] == MPI_UNDEFINED)
            status = bm_fail(BINDMAP_ERR_ARGUMENT,
                             "rank %d is not in the parent's map; use bindmap_create", rank);
    if (!status)
        status = bm_rankmap_from_array(size, found, picks);
    free(ranks);
    return status;
}

bindmap_status_t bindmap_derive(const bindmap_t *parent, MPI_Comm comm, bindmap_t **map)
{
    if (!map)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_derive: the place for the map is null");
    MPI_Comm parent_comm;
    struct bm_rankmap picks = {0};
    struct bm_comm_record *record = NULL;
    bindmap_status_t status = bm_map_comm(parent, &parent_comm);
    if (!status)
        status = bm_comm_check(comm, false);
    if (!status)
        status = translate(comm, parent_comm, &picks);
    if (!status)
        status = bm_record_get(comm, &record);
    if (!status) {
        int rank;
        PMPI_Comm_rank(comm, &rank);
        status = bm_map_select(parent, &picks, rank, map);
    }
    bm_rankmap_free(&picks);
    if (status)
        bm_record_put(record);
    else
        (*map)->attachment = &record->attachment;
    return status;
}
