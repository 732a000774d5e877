/* Apply one rank's part of a node plan to this process: bind it, and set its memory policy and the
 * variables for its threads, GPUs and NIC. */
#include <stdio.h>
#include <stdlib.h>

#include "place/device/network.h"
#include "place/node.h"
#include "place/thread/interpreter.h"
#include "place/variables.h"
#include "util/settings.h"

/* Export masks as "0-3:4-7". */
static bindmap_status_t export_masks(const char *variable, hwloc_bitmap_t *masks, int count)
{
    char *text = NULL, *list;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return bm_fail_memory();
    int done = 0;
    for (; done < count && hwloc_bitmap_list_asprintf(&list, masks[done]) >= 0; done++) {
        fprintf(out, "%s%s", done ? ":" : "", list);
        free(list);
    }
    bool is_set = fclose(out) == 0 && done == count && setenv(variable, text, 1) == 0;
    free(text);
    return is_set ? BINDMAP_OK : bm_fail_memory();
}

/* Bind the calling thread and read its mask back, since the kernel silently drops the CPUs that the
 * cgroup forbids. */
static bindmap_status_t bind_and_confirm(hwloc_const_bitmap_t mask)
{
    hwloc_bitmap_t kernel_mask = hwloc_bitmap_alloc();
    bindmap_status_t status = kernel_mask ? bm_thread_mask_set(mask) : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = bm_thread_mask_get(kernel_mask);
    if (status == BINDMAP_OK && !hwloc_bitmap_isequal(kernel_mask, mask)) {
        char asked[128], got[128];
        hwloc_bitmap_list_snprintf(asked, sizeof asked, mask);
        hwloc_bitmap_list_snprintf(got, sizeof got, kernel_mask);
        status =
            bm_fail(BINDMAP_ERR_SYSTEM, "asked for CPUs %s, but the kernel gave %s", asked, got);
    }
    hwloc_bitmap_free(kernel_mask);
    return status;
}

static bindmap_status_t apply_memory(const struct bm_node_plan *plan, int rank)
{
    enum bm_memory_policy policy = bm_rank_request(&plan->requests, rank)->memory;
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    bindmap_status_t status =
        nodes ? bm_memory_nodes(plan->requests.machine, &plan->masks, rank, policy, nodes)
              : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = bm_memory_set(policy, nodes);
    hwloc_bitmap_free(nodes);
    return status;
}

/* Bind the rank and set its memory policy. On a pretend machine nothing is bound: the masks are
 * only exported, for the bindmap library in the program to read. */
static bindmap_status_t apply_cpus(const struct bm_node_plan *plan, int rank)
{
    if (plan->within ? setenv(BM_VARIABLE_WITHIN, plan->within, 1) : unsetenv(BM_VARIABLE_WITHIN))
        return bm_fail_memory();
    /* MVAPICH 2 and 3 would bind the rank again in MPI_Init. */
    if (!bm_variable_default("MV2_ENABLE_AFFINITY", "0") ||
        !bm_variable_default("MVP_ENABLE_AFFINITY", "0"))
        return bm_fail_memory();
    if (plan->requests.flags)
        return export_masks("BINDMAP_CPUS", plan->masks.mask, plan->masks.count);
    bindmap_status_t status = bind_and_confirm(plan->masks.mask[rank]);
    if (status == BINDMAP_OK)
        status = apply_memory(plan, rank);
    /* BINDMAP_PLACED takes the place of the launcher's mask. An audit would otherwise find the rank
     * outside that mask, and report that the launcher's binding had failed. */
    return status == BINDMAP_OK ? export_masks("BINDMAP_PLACED", &plan->masks.mask[rank], 1)
                                : status;
}

/* Whether OpenMP should pin the rank's threads. It pins the main thread too, and whatever that
 * starts inherits its one core, so it must not where a program is apt to start worker processes.
 * And OMP_PLACES would override, or conflict with, GOMP_CPU_AFFINITY and KMP_AFFINITY. */
static bool should_pin(const struct bm_node_plan *plan, char *const *command)
{
    return !plan->requests.runs_pytorch && !(command && bm_command_is_interpreted(command)) &&
           !bm_setting("GOMP_CPU_AFFINITY") && !bm_setting("KMP_AFFINITY");
}

/* Set OMP_PLACES and OMP_PROC_BIND, unless the user has. Returns false if memory ran out. */
static bool export_places(const struct bm_node_requests *requests, const struct bm_masks *places)
{
    char *list = bm_places_format(places);
    bool is_set = list && bm_variable_default("OMP_PLACES", list) &&
                  bm_variable_default("OMP_PROC_BIND", requests->flags ? "false" : "close");
    free(list);
    return is_set;
}

static bindmap_status_t apply_threads(const struct bm_node_plan *plan, int rank,
                                      const struct bm_place_options *options)
{
    int count;
    struct bm_masks places;
    bindmap_status_t status = bm_node_plan_threads(plan, rank, &count, &places);
    if (status != BINDMAP_OK)
        return status;
    bm_variable_withdraw("OMP_PLACES");
    bm_variable_withdraw("OMP_PROC_BIND");
    bool is_set = options->lends ? bm_thread_counts_write_for_lending(count)
                                 : bm_thread_counts_write(count, options->threads > 0) &&
                                       (places.count == 0 || !should_pin(plan, options->command) ||
                                        export_places(&plan->requests, &places));
    bm_masks_free(&places);
    return is_set ? BINDMAP_OK : bm_fail_memory();
}

/* Rewrite the GPU runtime's list of visible devices so that the rank's own GPUs come first. The
 * other GPUs are left out with --hide-gpus, or if the runtime ignores the order of its list. A list
 * that the user set, and any list of a PyTorch worker, is changed only with --hide-gpus, or to pick
 * one MIG instance. */
static bindmap_status_t apply_gpus(const struct bm_node_plan *plan, int rank)
{
    const struct bm_rank_request *rank_request = bm_rank_request(&plan->requests, rank);
    char instance[64];
    if (bm_node_plan_mig(plan, rank, instance))
        return bm_variable_set("CUDA_VISIBLE_DEVICES", instance) ? BINDMAP_OK : bm_fail_memory();

    int order[BM_MAX_GPUS], own = plan->devices[rank].gpu_count, count = own;
    for (int i = 0; i < own; i++)
        order[i] = plan->devices[rank].gpus[i].device;
    if (own == 0 || (rank_request->has_users_gpu_list && !rank_request->hides_gpus))
        return BINDMAP_OK;
    if (plan->requests.runs_pytorch && !rank_request->hides_gpus)
        return bm_gpu_view_keep(&rank_request->view);
    bool hides = rank_request->hides_gpus || bm_gpu_list_is_unordered(plan->requests.machine);
    for (int i = 0; !hides && i < rank_request->view.count; i++) {
        int at = 0;
        while (at < own && order[at] != rank_request->view.gpu[i])
            at++;
        if (at == own)
            order[count++] = rank_request->view.gpu[i];
    }
    return bm_gpu_view_write(plan->requests.machine, bm_map_labels(plan->map), order, count);
}

bindmap_status_t bm_node_plan_apply(const struct bm_node_plan *plan, int rank,
                                    const struct bm_place_options *options)
{
    bindmap_status_t status = apply_cpus(plan, rank);
    if (status == BINDMAP_OK)
        status = apply_threads(plan, rank, options);
    if (status == BINDMAP_OK)
        status = apply_gpus(plan, rank);
    if (status == BINDMAP_OK && options->exports_nic &&
        !bm_network_export(plan->requests.machine, plan->devices, plan->requests.count, rank))
        return bm_fail_memory();
    return status;
}
