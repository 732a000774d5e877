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

/* For each device: how many ranks have it, and whether a rank could move to its side. */
struct gpu_use {
    int sharers;
    bool has_room;
};

/* There is room on a spare core, and where a rank sits that is far from its own GPU too. */
static void survey_gpus(const struct bm_survey *survey, struct gpu_use *gpus)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int gpu = 0; gpu < machine->device_count; gpu++)
        for (const struct bm_core *core = survey->cores; core < survey->cores + survey->core_count;
             core++)
            gpus[gpu].has_room |=
                core->is_spare &&
                bm_device_is_beside(&bm_machine_devices(machine)[gpu], core->first_cpu);
    for (int local = 0; local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        for (int i = 0; i < uses->gpu_count; i++)
            gpus[uses->gpus[i].device].sharers++;
        if (far_gpu(survey, local) >= 0)
            for (int gpu = 0; gpu < machine->device_count; gpu++)
                gpus[gpu].has_room |=
                    bm_device_is_near(machine, gpu, bm_survey_pool(survey, local)->mask);
    }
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
    survey_gpus(survey, gpus);
    for (int local = 0; local < survey->rank_count; local++) {
        int gpu = far_gpu(survey, local);
        if (gpu < 0 || !(gpus[gpu].has_room || has_better_gpu(survey, gpus, local, gpu)) ||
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
