/* Gathers the GPUs, NIC and threads of every rank into a report at rank 0. */
#include "comm/report.h"

#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "comm/exchange.h"
#include "comm/record.h"
#include "launch/claims.h"
#include "launch/launcher.h"
#include "util/error.h"

/* The message that each rank sends to rank 0 is this header, then its GPUs, and then its texts,
 * each with a terminating NUL. */
struct head {
    int32_t threads, granted, nic, gpu_count, usable_gpus;
    struct bm_quota quota;
};

/* Write a rank's message, and return its size. If message is NULL, only the size is computed. */
static size_t pack(const struct bm_rank_resources *resources, char *message)
{
    struct head head = {resources->threads,   resources->granted,     resources->nic,
                        resources->gpu_count, resources->usable_gpus, resources->quota};
    size_t size = sizeof head + (size_t) resources->gpu_count * sizeof *resources->gpus;
    if (message) {
        memcpy(message, &head, sizeof head);
        memcpy(message + sizeof head, resources->gpus, size - sizeof head);
    }
    for (int i = 0; i < BM_TEXTS; i++) {
        const char *text = resources->texts[i] ? resources->texts[i] : "";
        if (message)
            memcpy(message + size, text, strlen(text) + 1);
        size += strlen(text) + 1;
    }
    return (size + 7) / 8 * 8;
}

/* The result points into message. */
static struct bm_rank_resources unpack(char *message)
{
    const struct head *head = (const struct head *) message;
    struct bm_rank_resources resources = {.threads = head->threads,
                                          .granted = head->granted,
                                          .quota = head->quota,
                                          .nic = head->nic,
                                          .gpu_count = head->gpu_count,
                                          .gpus = (struct bm_gpu_use *) (message + sizeof *head),
                                          .usable_gpus = head->usable_gpus};
    char *text = (char *) (resources.gpus + resources.gpu_count);
    for (int i = 0; i < BM_TEXTS; i++, text += strlen(text) + 1)
        resources.texts[i] = *text ? text : NULL;
    return resources;
}

/* Collective. Fill views, by local rank, with the GPUs that each rank of this node can see. */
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
static bindmap_status_t find_resources(const bindmap_t *map, MPI_Comm comm,
                                       struct bm_rank_resources *resources,
                                       struct bm_resource_storage *storage)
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
    if (status == BINDMAP_OK)
        *resources = bm_report_describe(map, &devices[bindmap_local_rank(map, map->rank)], &own,
                                        bm_launcher_detect().granted_gpus, storage);
    free(devices);
    free(views);
    return bm_comm_agree(comm, status);
}

/* Add what the scheduler, the cgroup and other jobs leave this rank of a real machine. */
static void add_limits(const bindmap_t *map, struct bm_rank_resources *resources,
                       struct bm_resource_storage *storage)
{
    resources->granted = bm_launcher_detect().granted_cpus;
    resources->quota = bm_quota_read("");
    int words;
    const uint64_t *mask = bm_map_mask(map, map->rank, &words);
    struct bm_list claimed = bm_list_start(storage->claimed, sizeof storage->claimed);
    for (int cpu = 0; cpu < words * 64; cpu++)
        if (bm_mask_has(mask, words, cpu) && bm_claims_count(cpu))
            bm_list_add(&claimed, cpu);
    resources->texts[BM_TEXT_CLAIMED] = *bm_list_end(&claimed) ? storage->claimed : NULL;
}

static bindmap_status_t make_report(const bindmap_t *map, char *messages, size_t size,
                                    struct bm_report **report)
{
    bindmap_status_t status = bm_report_new(map, bm_launcher_detect().type->name, report);
    for (int rank = 0; rank < bm_map_size(map) && status == BINDMAP_OK; rank++) {
        struct bm_rank_resources resources = unpack(messages + (size_t) rank * size);
        status = bm_report_set(*report, rank, &resources);
    }
    if (status != BINDMAP_OK)
        return status;
    bm_report_number_quotas(*report);
    return bm_report_finish(*report);
}

/* Collective. */
static bindmap_status_t gather(const bindmap_t *map, MPI_Comm comm,
                               const struct bm_rank_resources *resources, struct bm_report **report)
{
    int own = (int) pack(resources, NULL), size = own;
    bindmap_status_t status =
        bm_mpi_status(PMPI_Allreduce(&own, &size, 1, MPI_INT, MPI_MAX, comm), "MPI_Allreduce");
    char *messages = calloc(map->rank == 0 ? (size_t) bm_map_size(map) : 1, (size_t) size);
    if (messages)
        pack(resources, messages);
    status = bm_comm_agree(comm, messages ? status : bm_fail_memory());
    if (status == BINDMAP_OK)
        status = bm_mpi_status(PMPI_Gather(map->rank == 0 ? MPI_IN_PLACE : messages, size, MPI_BYTE,
                                           messages, size, MPI_BYTE, 0, comm),
                               "MPI_Gather");
    if (status == BINDMAP_OK && messages && map->rank == 0)
        status = make_report(map, messages, (size_t) size, report);
    free(messages);
    return bm_comm_agree(comm, status);
}

bindmap_status_t bm_report_gather(const bindmap_t *map, int threads, struct bm_report **report)
{
    struct bm_resource_storage storage;
    struct bm_rank_resources resources = {.gpus = storage.gpus};
    MPI_Comm comm;
    struct bm_report *made = NULL;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status == BINDMAP_OK)
        status = find_resources(map, comm, &resources, &storage);
    resources.threads = threads ? threads : bm_default_threads();
    if (!(bm_map_flags(map) & BM_BIND_MAP_PRETEND))
        add_limits(map, &resources, &storage);
    if (status == BINDMAP_OK)
        status = gather(map, comm, &resources, &made);
    if (status == BINDMAP_OK)
        *report = made;
    else
        bm_report_free(made);
    return status;
}
