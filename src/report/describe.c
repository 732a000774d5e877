/* Fill in the threads, devices and memory policy of a report's ranks, either from this process's
 * environment or from a plan. */
#include <string.h>

#include "place/variables.h"
#include "report/report.h"
#include "util/settings.h"

/* A longer variable is left out of the report. This is far more than any machine's OMP_PLACES. */
#define MAX_TEXT 65536

static struct bm_rank_resources describe_devices(const bindmap_t *map,
                                                 const struct bm_rank_devices *devices,
                                                 const struct bm_gpu_view *view, int granted_gpus,
                                                 struct bm_resource_storage *storage)
{
    const struct bm_device_label *labels = bm_map_labels(map);
    for (int i = 0; i < devices->gpu_count; i++) {
        int device = devices->gpus[i].device;
        int seen = view->is_ordered ? bm_gpu_view_find(view, device) : -1;
        storage->gpus[i] = (struct bm_gpu_use){device, seen < 0 ? -1 : view->number[seen], ""};
        if (labels)
            snprintf(storage->gpus[i].uuid, sizeof storage->gpus[i].uuid, "%s",
                     labels[device].uuid);
    }
    int usable = granted_gpus > 0 && granted_gpus < view->openable ? granted_gpus : view->openable;
    bool has_all =
        usable == bm_machine_count_gpus(bindmap_machine(map, bindmap_node(map, map->rank)));
    memcpy(storage->mig, view->mig, sizeof storage->mig);
    return (struct bm_rank_resources){.nic = devices->nic.device,
                                      .gpu_count = devices->gpu_count,
                                      .gpus = storage->gpus,
                                      .usable_gpus = has_all ? 0 : usable,
                                      .texts[BM_TEXT_MIG] = view->mig[0] ? storage->mig : NULL};
}

static char *text_in(const char *variable)
{
    const char *text = bm_setting(variable);
    return text && strlen(text) < MAX_TEXT ? (char *) text : NULL;
}

struct bm_rank_resources bm_report_describe(const bindmap_t *map,
                                            const struct bm_rank_devices *devices,
                                            const struct bm_gpu_view *view, int granted_gpus,
                                            struct bm_resource_storage *storage)
{
    struct bm_rank_resources resources =
        describe_devices(map, devices, view, granted_gpus, storage);
    resources.texts[BM_TEXT_PLACES] = text_in("OMP_PLACES");
    resources.texts[BM_TEXT_PROC_BIND] = text_in("OMP_PROC_BIND");
    resources.texts[BM_TEXT_LENDS] = text_in(BM_VARIABLE_LEND);
    resources.texts[BM_TEXT_WITHIN] = text_in(BM_VARIABLE_WITHIN);
    resources.texts[BM_TEXT_THREAD_VARIABLES] = bm_thread_variables_list(storage->thread_variables);
    resources.texts[BM_TEXT_MEMORY] = bm_memory_get(storage->memory);
    return resources;
}

bindmap_status_t bm_report_assign(struct bm_report *report, int threads, int granted_gpus)
{
    const bindmap_t *map = report->placement.map;
    struct bm_gpu_view view;
    bm_gpu_view_read(bindmap_machine(map, 0), bm_map_labels(map), &view);

    struct bm_rank_devices *devices;
    struct bm_gpu_request request = {.views = &view, .is_view_common = true};
    bindmap_status_t status = bm_devices_assign(map, 0, &request, &devices);
    if (status != BINDMAP_OK)
        return status;
    for (int rank = 0; rank < bm_map_size(map) && status == BINDMAP_OK; rank++) {
        struct bm_resource_storage storage;
        struct bm_rank_resources resources =
            bm_report_describe(map, &devices[rank], &view, granted_gpus, &storage);
        resources.threads = threads;
        status = bm_report_set(report, rank, &resources);
    }
    free(devices);
    return status;
}

void bm_report_number_quotas(struct bm_report *report)
{
    const bindmap_t *map = report->placement.map;
    struct bm_rank_resources *ranks = report->placement.ranks;
    for (int node = 0; node < bindmap_node_count(map); node++) {
        /* Going down, the ranks below the one being numbered still have their cgroups' numbers. */
        for (int local = bindmap_node_size(map, node) - 1; local >= 0; local--) {
            struct bm_quota *quota = &ranks[bm_map_node_rank(map, node, local)].quota;
            int lowest = 0;
            while (quota->cpus &&
                   !bm_quota_is_same(ranks[bm_map_node_rank(map, node, lowest)].quota, *quota))
                lowest++;
            quota->cgroup = (uint16_t) lowest;
        }
    }
}

/* Set the resources of rank in report from plan. nodes is scratch space. */
static bindmap_status_t set_planned(const struct bm_node_plan *plan, int rank, int granted_gpus,
                                    hwloc_bitmap_t nodes, struct bm_report *report)
{
    const struct bm_rank_request *rank_request = bm_rank_request(&plan->requests, rank);
    int threads;
    struct bm_masks places;
    bindmap_status_t status =
        bm_memory_nodes(plan->requests.machine, &plan->masks, rank, rank_request->memory, nodes);
    if (status != BINDMAP_OK ||
        (status = bm_node_plan_threads(plan, rank, &threads, &places)) != BINDMAP_OK)
        return status;
    struct bm_resource_storage storage;
    struct bm_rank_resources resources = describe_devices(
        plan->map, &plan->devices[rank], &rank_request->view, granted_gpus, &storage);
    bm_node_plan_mig(plan, rank, storage.mig);
    resources.threads = threads;
    if (!rank_request->has_threads_option) {
        resources.threads =
            rank_request->counts.most > threads ? rank_request->counts.most : threads;
        resources.texts[BM_TEXT_THREAD_VARIABLES] =
            bm_thread_variables_list(storage.thread_variables);
    }
    resources.quota = rank_request->quota;
    resources.texts[BM_TEXT_WITHIN] = plan->within;
    resources.texts[BM_TEXT_MEMORY] = bm_memory_format(rank_request->memory, nodes, storage.memory);
    char *list = bm_places_format(&places);
    resources.texts[BM_TEXT_PLACES] = places.count ? list : NULL;
    status = list ? bm_report_set(report, rank, &resources) : bm_fail_memory();
    free(list);
    bm_masks_free(&places);
    return status;
}

/* Return how many GPUs the job counts as having, or 0 for all. --ranks-per-gpu leaves GPUs idle on
 * purpose, so with it only the used ones count, and the audit reports no idle GPUs. */
static int count_wanted_gpus(const struct bm_node_plan *plan)
{
    int used = 0;
    for (int rank = 0; rank < plan->requests.count; rank++)
        used += plan->devices[rank].gpu_count > 0 && plan->devices[rank].gpus->sharer == 0;
    return bm_rank_request(&plan->requests, 0)->ranks_per_gpu ? used : plan->requests.granted_gpus;
}

bindmap_status_t bm_report_plan(const struct bm_node_plan *plan, const char *launcher,
                                struct bm_report **report)
{
    int gpus = count_wanted_gpus(plan);
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    bindmap_status_t status = nodes ? bm_report_new(plan->map, launcher, report) : bm_fail_memory();
    for (int rank = 0; status == BINDMAP_OK && rank < plan->requests.count; rank++)
        status = set_planned(plan, rank, gpus, nodes, *report);
    hwloc_bitmap_free(nodes);
    if (status != BINDMAP_OK)
        return status;
    (*report)->is_plan = true;
    bm_report_number_quotas(*report);
    return bm_report_finish(*report);
}
