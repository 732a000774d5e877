/* Checks for GPUs that are far from their ranks, or have none. */
#include <string.h>

#include "audit/verdict.h"

/* The rank's first GPU if none of its GPUs is near it, else -1. */
static int far_gpu(const struct bm_survey *survey, int local)
{
    const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
    for (int i = 0; i < uses->gpu_count; i++)
        if (bm_device_is_near(survey->machine, uses->gpus[i].device,
                              bm_survey_pool(survey, local)->mask))
            return -1;
    return uses->gpu_count ? uses->gpus[0].device : -1;
}

/* For each device: how many ranks have it, and the cores at its side. */
struct gpu_use {
    int sharers;
    int cores;
    int free_cores; /* spare, or held by ranks that are far from their own GPUs too */
};

static void survey_gpus(const struct bm_survey *survey, struct gpu_use *gpus, bool *is_free)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int local = 0; local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        for (int i = 0; i < uses->gpu_count; i++)
            gpus[uses->gpus[i].device].sharers++;
        bool is_far = far_gpu(survey, local) >= 0;
        for (int i = 0; is_far && i < survey->core_count; i++)
            is_free[i] |=
                bm_pool_cpus_on(survey, bm_survey_pool(survey, local), &survey->cores[i]) > 0;
    }
    for (int gpu = 0; gpu < machine->device_count; gpu++) {
        for (int i = 0; i < survey->core_count; i++) {
            if (!bm_device_is_local_to(&bm_machine_devices(machine)[gpu],
                                       survey->cores[i].first_cpu))
                continue;
            gpus[gpu].cores += survey->cores[i].is_usable;
            gpus[gpu].free_cores += survey->cores[i].is_spare || is_free[i];
        }
    }
}

/* Whether the rank could take its cores along, or have all those beside the GPU. */
static bool has_room(const struct bm_survey *survey, const struct gpu_use *gpu, int local)
{
    const struct bm_pool *pool = bm_survey_pool(survey, local);
    int threads = bm_survey_uses(survey, local)->threads,
        need = pool->core_count / pool->rank_count;
    need = threads && threads < need ? threads : need;
    return gpu->free_cores > 0 && (gpu->free_cores >= need || gpu->free_cores == gpu->cores);
}

/* Whether a GPU near the rank has fewer ranks than its own. */
static bool has_better_gpu(const struct bm_survey *survey, const struct gpu_use *gpus, int local,
                           int own)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int gpu = 0; gpu < machine->device_count; gpu++)
        if (bm_device_is_usable(&bm_machine_devices(machine)[gpu], BM_DEVICE_GPU) &&
            gpus[gpu].sharers < gpus[own].sharers &&
            bm_device_is_near(machine, gpu, bm_survey_pool(survey, local)->mask))
            return true;
    return false;
}

void bm_check_far_gpus(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    struct gpu_use gpus[BM_MAX_DEVICES] = {0};
    bool *is_free = calloc((size_t) survey->core_count, sizeof *is_free);
    verdict->is_out_of_memory = !is_free;
    if (is_free)
        survey_gpus(survey, gpus, is_free);
    free(is_free);
    for (int local = 0; local < survey->rank_count; local++) {
        int gpu = far_gpu(survey, local);
        if (gpu < 0 ||
            !(has_room(survey, &gpus[gpu], local) || has_better_gpu(survey, gpus, local, gpu)) ||
            !bm_blame(verdict, local))
            continue;
        const struct bm_device *device = &bm_machine_devices(survey->machine)[gpu];
        bm_say(verdict->message, "Rank %d runs on %s, but its GPU (%s) is beside CPU %d.",
               survey->ranks[local], bm_cpu_words(survey, bm_survey_pool(survey, local)->mask).text,
               device->pci, survey->machine->cpu[device->first_cpu].os);
        bm_fix_by_place(survey, "Leave the choice of cores and GPUs to bindmap", "", verdict->fix);
    }
}

static void fix_lists(const struct bm_survey *survey, char *fix)
{
    char aim[160] = "Unset";
    for (const char *const *name = bm_gpu_lists(survey->machine); *name; name++)
        snprintf(aim + strlen(aim), sizeof aim - strlen(aim), " %s,", *name);
    snprintf(aim + strlen(aim), sizeof aim - strlen(aim), " and leave the GPUs to bindmap");
    bm_fix_by_place(survey, aim, "", fix);
}

void bm_check_idle_gpus(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    int sharers[BM_MAX_DEVICES] = {0}, used = 0, all = bm_machine_count_gpus(survey->machine);
    int usable = bm_survey_uses(survey, 0)->usable_gpus;
    usable = usable && usable < all ? usable : all;
    for (int local = 0; local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        for (int i = 0; i < uses->gpu_count; i++)
            used += sharers[uses->gpus[i].device]++ == 0;
    }
    for (int local = 0; used < usable && local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        if (uses->gpu_count == 0 || sharers[uses->gpus->device] < 2 || !bm_blame(verdict, local))
            continue;
        bm_say(verdict->message,
               "%d ranks share a GPU (%s), while %d of the node's %d ha%s no rank.",
               sharers[uses->gpus->device],
               bm_machine_devices(survey->machine)[uses->gpus->device].pci, usable - used, usable,
               usable - used == 1 ? "s" : "ve");
        fix_lists(survey, verdict->fix);
    }
}
