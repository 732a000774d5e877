#include "comm/report.h"

#include <stdlib.h>
#include <string.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "launch/launcher.h"
#include "util/error.h"

/* What each rank sends to rank 0. The GPUs past the most that any rank has are cut off. */
struct record {
    int32_t threads;
    int32_t granted;
    int32_t nic;
    int32_t gpu_count;
    struct bm_gpu_use gpus[BM_MAX_GPUS];
};

/* Collective. Fill views with those of the ranks of this node. */
static bindmap_status_t exchange_views(MPI_Comm comm, int node, const struct bm_gpu_view *own,
                                       struct bm_gpu_view *views)
{
    MPI_Comm local;
    bindmap_status_t status =
        bm_mpi_status(PMPI_Comm_split(comm, node, 0, &local), "MPI_Comm_split");
    if (status != BINDMAP_OK)
        return status;
    int code = PMPI_Allgather(own, sizeof *own, MPI_BYTE, views, sizeof *own, MPI_BYTE, local);
    PMPI_Comm_free(&local);
    return bm_mpi_status(code, "MPI_Allgather");
}

/* Collective. */
static bindmap_status_t find_devices(const bindmap_t *map, MPI_Comm comm, struct record *record)
{
    int node = bindmap_node(map, map->rank);
    struct bm_gpu_view own = {0};
    bm_gpu_view_read(bindmap_machine(map, node), bm_map_labels(map), &own);

    struct bm_gpu_view *views = calloc((size_t) bindmap_node_size(map, node), sizeof *views);
    struct bm_rank_devices *devices = NULL;
    bindmap_status_t status = bm_comm_agree(comm, views ? BINDMAP_OK : bm_fail_memory());
    if (status == BINDMAP_OK)
        status = exchange_views(comm, node, &own, views);
    if (status == BINDMAP_OK)
        status = bm_devices_assign(map, node, &(struct bm_gpu_request){.views = views}, &devices);
    if (status == BINDMAP_OK) {
        struct bm_rank_uses uses = bm_report_describe(&devices[bindmap_local_rank(map, map->rank)],
                                                      &own, bm_map_labels(map), record->gpus);
        record->nic = uses.nic;
        record->gpu_count = uses.gpu_count;
    }
    free(devices);
    free(views);
    return bm_comm_agree(comm, status);
}

static bindmap_status_t make_report(const bindmap_t *map, char *records, size_t size,
                                    struct bm_report **report)
{
    bindmap_status_t status = bm_report_new(map, bm_launcher_detect().type->name, report);
    for (int rank = 0; rank < bm_map_size(map) && status == BINDMAP_OK; rank++) {
        struct record record;
        memcpy(&record, records + (size_t) rank * size, size);
        struct bm_rank_uses uses = {record.threads,   record.granted, record.nic,
                                    record.gpu_count, record.gpus,    NULL};
        status = bm_report_set(*report, rank, &uses);
    }
    return status == BINDMAP_OK ? bm_report_finish(*report) : status;
}

/* Collective. */
static bindmap_status_t gather(const bindmap_t *map, MPI_Comm comm, const struct record *record,
                               struct bm_report **report)
{
    int most = 0;
    bindmap_status_t status = bm_mpi_status(
        PMPI_Allreduce(&record->gpu_count, &most, 1, MPI_INT, MPI_MAX, comm), "MPI_Allreduce");
    size_t size = offsetof(struct record, gpus) + (size_t) most * sizeof *record->gpus;
    char *records = map->rank == 0 ? calloc((size_t) bm_map_size(map), size) : NULL;
    status = bm_comm_agree(comm, map->rank == 0 && !records ? bm_fail_memory() : status);
    if (status == BINDMAP_OK)
        status = bm_mpi_status(
            PMPI_Gather(record, (int) size, MPI_BYTE, records, (int) size, MPI_BYTE, 0, comm),
            "MPI_Gather");
    if (status == BINDMAP_OK && records)
        status = make_report(map, records, size, report);
    free(records);
    return bm_comm_agree(comm, status);
}

bindmap_status_t bm_report_gather(const bindmap_t *map, int threads, struct bm_report **report)
{
    struct record record = {.threads = threads ? threads : bm_default_threads()};
    if (!(bm_map_flags(map) & BM_BIND_MAP_PRETEND))
        record.granted = bm_launcher_detect().granted_cpus;

    MPI_Comm comm;
    struct bm_report *made = NULL;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status == BINDMAP_OK)
        status = find_devices(map, comm, &record);
    if (status == BINDMAP_OK)
        status = gather(map, comm, &record, &made);
    if (status == BINDMAP_OK)
        *report = made;
    else
        bm_report_free(made);
    return status;
}
