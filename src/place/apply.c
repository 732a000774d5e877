/* Make this process the rank that a plan describes. */
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "place/node.h"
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

static bindmap_status_t bind_and_confirm(hwloc_const_bitmap_t mask)
{
    hwloc_bitmap_t kernels = hwloc_bitmap_alloc();
    bindmap_status_t status = kernels ? bm_thread_mask_set(mask) : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = bm_thread_mask_get(kernels);
    if (status == BINDMAP_OK && !hwloc_bitmap_isequal(kernels, mask)) {
        char asked[128], got[128];
        hwloc_bitmap_list_snprintf(asked, sizeof asked, mask);
        hwloc_bitmap_list_snprintf(got, sizeof got, kernels);
        status =
            bm_fail(BINDMAP_ERR_SYSTEM, "asked for CPUs %s, but the kernel gave %s", asked, got);
    }
    hwloc_bitmap_free(kernels);
    return status;
}

/* A policy from numactl or srun --mem-bind stands. Where the calls are refused, as in many
 * containers, the kernel's default is local too. */
static void prefer_local_memory(void)
{
    int policy;
    if (syscall(SYS_get_mempolicy, &policy, NULL, 0UL, NULL, 0UL) == 0 && policy == MPOL_DEFAULT)
        syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0UL);
}

/* On a pretend machine, only tell the library in the program what the masks are. */
static bindmap_status_t apply_cpus(const struct bm_masks *masks, int rank, bool is_pretend)
{
    if (is_pretend)
        return export_masks("BINDMAP_CPUS", masks->mask, masks->count);
    bindmap_status_t status = bind_and_confirm(masks->mask[rank]);
    if (status != BINDMAP_OK)
        return status;
    prefer_local_memory();
    /* This replaces the launcher's claim, which would now look like a binding that did not take. */
    return export_masks("BINDMAP_PLACED", &masks->mask[rank], 1);
}

static bool set_default(const char *variable, const char *value)
{
    return bm_setting(variable) || setenv(variable, value, 1) == 0;
}

static bindmap_status_t apply_threads(const bindmap_t *map, int rank, int threads)
{
    struct bm_masks places;
    int words;
    bindmap_status_t status = bm_places_default(bindmap_machine(map, 0),
                                                bm_map_mask(map, rank, &words), threads, &places);
    if (status != BINDMAP_OK)
        return status;
    char count[16], *list = bm_places_format(&places);
    snprintf(count, sizeof count, "%d", places.count);
    bool is_set = list && set_default("OMP_NUM_THREADS", count);
    /* The standard variables would override, or fight with, these older ones. */
    if (is_set && !bm_setting("GOMP_CPU_AFFINITY") && !bm_setting("KMP_AFFINITY"))
        is_set = set_default("OMP_PLACES", list) &&
                 set_default("OMP_PROC_BIND",
                             bm_map_flags(map) & BM_BIND_MAP_PRETEND ? "false" : "close");
    free(list);
    bm_masks_free(&places);
    return is_set ? BINDMAP_OK : bm_fail_memory();
}

/* Put the rank's GPUs first in its runtime's list or, with hides, alone. */
static bindmap_status_t apply_gpus(const struct bm_node_plan *node, int rank, bool hides)
{
    int order[BM_MAX_GPUS], own = node->devices[rank].gpu_count, count = own;
    for (int i = 0; i < own; i++)
        order[i] = node->devices[rank].gpus[i].device;
    if (own == 0 || (!hides && bm_gpu_list_is_users(node->machine, node->granted_gpus)))
        return BINDMAP_OK;

    const struct bm_gpu_view *view = &bm_card(node, rank)->view;
    for (int i = 0; !hides && i < view->count; i++) {
        int at = 0;
        while (at < own && order[at] != view->gpu[i])
            at++;
        if (at == own)
            order[count++] = view->gpu[i];
    }
    return bm_gpu_view_write(node->machine, bm_map_labels(node->map), order, count);
}

bindmap_status_t bm_node_plan_apply(const struct bm_node_plan *node, int rank, bool hides_gpus)
{
    bindmap_status_t status = apply_cpus(&node->masks, rank, node->flags != 0);
    if (status == BINDMAP_OK)
        status = apply_threads(node->map, rank, bm_card(node, rank)->threads);
    return status == BINDMAP_OK ? apply_gpus(node, rank, hides_gpus) : status;
}
