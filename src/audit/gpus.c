/* The checks for ranks that are far from their GPUs, and for GPUs that no rank uses. */
#include <string.h>

#include "audit/check.h"

/* If the rank with local rank local has GPUs and none is near it, return the position of its first
 * GPU among the machine's devices. Otherwise return -1. */
static int far_gpu(const struct bm_node_usage *usage, int local)
{
    const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
    for (int i = 0; i < resources->gpu_count; i++)
        if (bm_device_is_near(usage->machine, resources->gpus[i].device,
                              bm_usage_group(usage, local)->mask))
            return -1;
    return resources->gpu_count ? resources->gpus[0].device : -1;
}

/* The demand for one GPU, and the cores that are local to it. */
struct gpu_load {
    int sharers;    /* the ranks that use this GPU */
    int cores;      /* the local cores that the job may run on */
    int free_cores; /* the local cores that are idle, or whose rank is far from its own GPUs */
};

/* Fill in gpus, which has an entry for each device. The cores of a rank that is far from its GPUs
 * count as free, since that rank should move too. is_free is zeroed scratch space, with an entry
 * for each core. */
static void count_gpu_loads(const struct bm_node_usage *usage, struct gpu_load *gpus, bool *is_free)
{
    const bindmap_machine_t *machine = usage->machine;
    for (int local = 0; local < usage->rank_count; local++) {
        const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
        for (int i = 0; i < resources->gpu_count; i++)
            gpus[resources->gpus[i].device].sharers++;
        bool is_far = far_gpu(usage, local) >= 0;
        for (int i = 0; is_far && i < usage->core_count; i++)
            is_free[i] |=
                bm_mask_group_cpus_on(usage, bm_usage_group(usage, local), &usage->cores[i]) > 0;
    }
    for (int gpu = 0; gpu < machine->device_count; gpu++) {
        for (int i = 0; i < usage->core_count; i++) {
            if (!bm_device_is_local_to(&bm_machine_devices(machine)[gpu],
                                       usage->cores[i].first_cpu))
                continue;
            gpus[gpu].cores += usage->cores[i].is_usable;
            gpus[gpu].free_cores += usage->cores[i].is_spare || is_free[i];
        }
    }
}

/* Whether the rank could move near gpu: as many of the GPU's local cores are free as the rank
 * needs, or all of them are. A rank needs its share of the cores in its mask, or one for each of
 * its threads if that is fewer. */
static bool has_room(const struct bm_node_usage *usage, const struct gpu_load *gpu, int local)
{
    const struct bm_mask_group *group = bm_usage_group(usage, local);
    int threads = bm_usage_resources(usage, local)->threads,
        need = group->core_count / group->rank_count;
    need = threads && threads < need ? threads : need;
    return gpu->free_cores > 0 && (gpu->free_cores >= need || gpu->free_cores == gpu->cores);
}

/* Whether a GPU near the rank has fewer ranks than the rank's own GPU, own. */
static bool has_better_gpu(const struct bm_node_usage *usage, const struct gpu_load *gpus,
                           int local, int own)
{
    const bindmap_machine_t *machine = usage->machine;
    for (int gpu = 0; gpu < machine->device_count; gpu++)
        if (bm_device_is_usable(&bm_machine_devices(machine)[gpu], BM_DEVICE_GPU) &&
            gpus[gpu].sharers < gpus[own].sharers &&
            bm_device_is_near(machine, gpu, bm_usage_group(usage, local)->mask))
            return true;
    return false;
}

/* A far GPU is reported only if moving the rank, or giving it another GPU, would help. */
void bm_check_far_gpus(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    struct gpu_load gpus[BM_MAX_DEVICES] = {0};
    bool *is_free = calloc((size_t) usage->core_count, sizeof *is_free);
    result->is_out_of_memory = !is_free;
    if (is_free)
        count_gpu_loads(usage, gpus, is_free);
    free(is_free);
    for (int local = 0; local < usage->rank_count; local++) {
        int gpu = far_gpu(usage, local);
        if (gpu < 0 ||
            !(has_room(usage, &gpus[gpu], local) || has_better_gpu(usage, gpus, local, gpu)) ||
            !bm_flag_rank(result, local))
            continue;
        const struct bm_device *device = &bm_machine_devices(usage->machine)[gpu];
        bm_write_sentence(result->message, "Rank %d runs on %s, but its GPU (%s) is beside CPU %d.",
                          usage->ranks[local],
                          bm_cpus_text(usage, bm_usage_group(usage, local)->mask).text, device->pci,
                          usage->machine->cpu[device->first_cpu].os);
        bm_fix_by_place(usage, "Leave the choice of cores and GPUs to bindmap", "", result->fix);
    }
}

/* Advise unsetting the variables that list GPUs, such as CUDA_VISIBLE_DEVICES. */
static void fix_lists(const struct bm_node_usage *usage, char *fix)
{
    char goal[160] = "Unset";
    for (const char *const *name = bm_gpu_lists(usage->machine); *name; name++)
        snprintf(goal + strlen(goal), sizeof goal - strlen(goal), " %s,", *name);
    snprintf(goal + strlen(goal), sizeof goal - strlen(goal), " and leave the GPUs to bindmap");
    bm_fix_by_place(usage, goal, "", fix);
}

/* Flag the ranks that share their first GPU, if another GPU that the job may use has no rank. */
void bm_check_idle_gpus(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    int sharers[BM_MAX_DEVICES] = {0}, used = 0, all = bm_machine_count_gpus(usage->machine);
    int usable = bm_usage_resources(usage, 0)->usable_gpus;
    usable = usable && usable < all ? usable : all;
    for (int local = 0; local < usage->rank_count; local++) {
        const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
        for (int i = 0; i < resources->gpu_count; i++)
            used += sharers[resources->gpus[i].device]++ == 0;
    }
    for (int local = 0; used < usable && local < usage->rank_count; local++) {
        const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
        if (resources->gpu_count == 0 || sharers[resources->gpus->device] < 2 ||
            !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(result->message,
                          "%d ranks share a GPU (%s), while %d of the node's %d ha%s no rank.",
                          sharers[resources->gpus->device],
                          bm_machine_devices(usage->machine)[resources->gpus->device].pci,
                          usable - used, usable, usable - used == 1 ? "s" : "ve");
        fix_lists(usage, result->fix);
    }
}
