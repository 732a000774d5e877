/* The checks for ranks that compete for CPUs or cores, with one another or with another job, and
 * for ranks that are unbound or not where the launcher bound them. */
#include <string.h>

#include "audit/check.h"
#include "audit/text.h"

/* Whether group has more ranks than CPUs, or more ranks than cores while other cores are spare. */
static bool is_crowded(const struct bm_node_usage *usage, const struct bm_mask_group *group)
{
    return group->rank_count > group->cpu_count ||
           (group->rank_count > group->core_count && usage->spare_cores > 0);
}

/* Return a CPU of core that group has in common with another bound group, or -1. */
static int shared_cpu_on(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                         const struct bm_core *core)
{
    for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++)
        if (usage->cpus[cpu].group_count > 1 && bm_mask_group_has(usage, group, cpu))
            return cpu;
    return -1;
}

/* Return the first bound group, other than group, that has one of the count CPUs from position
 * first on. There must be one. */
static const struct bm_mask_group *find_other_group(const struct bm_node_usage *usage,
                                                    const struct bm_mask_group *group, int first,
                                                    int count)
{
    const struct bm_core cpus = {.first_cpu = first, .cpu_count = count};
    const struct bm_mask_group *other = usage->groups;
    while (other == group || other->is_unbound || !bm_mask_group_cpus_on(usage, other, &cpus))
        other++;
    return other;
}

/* Flag group if its mask has a CPU in common with the different mask of another bound group. */
static void check_partial_overlap(const struct bm_node_usage *usage,
                                  const struct bm_mask_group *group, struct bm_check_result *result)
{
    int cpu = -1;
    for (int i = 0; i < usage->core_count && cpu < 0; i++)
        cpu = shared_cpu_on(usage, group, &usage->cores[i]);
    if (cpu < 0 || !bm_flag_group(result, usage, group))
        return;
    const struct bm_mask_group *other = find_other_group(usage, group, cpu, 1);
    bm_write_sentence(result->message, "The mask of %s (%s) overlaps that of %s (%s).",
                      bm_group_ranks_text(usage, group).text, bm_cpus_text(usage, group->mask).text,
                      bm_group_ranks_text(usage, other).text,
                      bm_cpus_text(usage, other->mask).text);
}

void bm_check_overlap(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++) {
        if (group->is_unbound) {
            if (usage->rank_count > usage->usable_cpus && bm_flag_group(result, usage, group))
                bm_write_sentence(result->message, "%d ranks take turns on %d CPU%s.",
                                  usage->rank_count, usage->usable_cpus,
                                  bm_plural(usage->usable_cpus));
        } else if (!is_crowded(usage, group)) {
            check_partial_overlap(usage, group, result);
        } else if (bm_flag_group(result, usage, group)) {
            bm_write_sentence(result->message, "%d ranks are bound to just %d core%s (%s).",
                              group->rank_count, group->core_count, bm_plural(group->core_count),
                              bm_cpus_text(usage, group->mask).text);
        }
    }
}

/* Whether the launcher stated a mask, and mask has a CPU outside it. A narrower mask is no fault:
 * the launcher's binding worked, and a wrapper script then narrowed it. */
static bool leaves_launcher_mask(const uint64_t *mask, const uint64_t *launcher_mask, int words)
{
    uint64_t launcher_bits = 0;
    uint64_t outside = 0;
    for (int i = 0; i < words; i++) {
        launcher_bits |= launcher_mask[i];
        outside |= mask[i] & ~launcher_mask[i];
    }
    return launcher_bits && outside;
}

void bm_check_launcher_masks(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    for (int local = 0; local < usage->rank_count; local++) {
        int words;
        const uint64_t *launcher_mask =
            bm_map_launcher_mask(usage->job->map, usage->ranks[local], &words);
        const uint64_t *mask = bm_usage_group(usage, local)->mask;
        if (!leaves_launcher_mask(mask, launcher_mask, words) || !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(result->message,
                          "The launcher says that it bound rank %d to %s, but it runs on %s.",
                          usage->ranks[local], bm_cpus_text(usage, launcher_mask).text,
                          bm_cpus_text(usage, mask).text);
        bm_write_sentence(
            result->fix,
            "Look for a wrapper, cgroup or container that binds again, and let only one of them "
            "bind: %s",
            bm_syntaxes[usage->job->launcher].unbound);
    }
}

void bm_check_other_jobs(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    for (int local = 0; local < usage->rank_count; local++) {
        const char *cpus = bm_usage_resources(usage, local)->texts[BM_TEXT_CLAIMED];
        if (!cpus || !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(result->message, "Rank %d shares CPU%s %.64s with another placed job.",
                          usage->ranks[local], strpbrk(cpus, ",-") ? "s" : "", cpus);
        char options[32];
        snprintf(options, sizeof options, " --threads %d", bm_usage_threads(usage, local));
        bm_fix_by_place(usage,
                        "Wait for that job, or start each job on only the cores that it needs",
                        options, result->fix);
    }
}

/* A rank that has a node to itself needs no binding. */
void bm_check_unbound(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    if (usage->rank_count == 1 || usage->usable_cores == 1)
        return;
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++)
        if (group->is_unbound && bm_flag_group(result, usage, group))
            bm_write_sentence(
                result->message,
                "The kernel may move %s to any of %d cores, away from caches and memory.%s",
                bm_group_ranks_text(usage, group).text, usage->usable_cores,
                bm_usage_resources(usage, group->first_rank)->threads
                    ? ""
                    : " No thread count is set, so each rank may start a thread for every CPU.");
}

void bm_check_shared_cores(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    if (usage->spare_cores == 0)
        return;
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++) {
        const struct bm_core *core = usage->cores;
        const struct bm_core *end = core + usage->core_count;
        while (core < end && (core->group_count < 2 || !bm_mask_group_cpus_on(usage, group, core) ||
                              shared_cpu_on(usage, group, core) >= 0))
            core++;
        if (core == end || !bm_flag_group(result, usage, group))
            continue;
        const struct bm_mask_group *other =
            find_other_group(usage, group, core->first_cpu, core->cpu_count);
        bm_write_sentence(result->message, "Core %d runs both %s and %s, while %d core%s idle.",
                          bm_core_index(usage, core, BINDMAP_CORE),
                          bm_group_ranks_text(usage, group).text,
                          bm_group_ranks_text(usage, other).text, usage->spare_cores,
                          usage->spare_cores == 1 ? " is" : "s are");
    }
}
