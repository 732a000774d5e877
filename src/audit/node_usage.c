/* Work out how the ranks of one node use its cores and CPUs. */
#include "audit/node_usage.h"

#include <stdlib.h>
#include <string.h>

#include "topo/cpulist.h"
#include "util/error.h"

int bm_mask_group_cpus_on(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                          const struct bm_core *core)
{
    int count = 0;
    for (int i = 0; i < core->cpu_count; i++)
        count += bm_mask_group_has(usage, group, core->first_cpu + i);
    return count;
}

static void find_cores(struct bm_node_usage *usage)
{
    const struct bm_cpu *cpu = usage->machine->cpu;
    for (int i = 0; i < usage->machine->cpu_count; i++) {
        int core = cpu[i].index[BINDMAP_CORE];
        if (i == 0 || core < 0 || core != cpu[i - 1].index[BINDMAP_CORE])
            usage->cores[usage->core_count++].first_cpu = i;
        usage->cores[usage->core_count - 1].cpu_count++;
    }
}

static int compare_masks(const struct bm_node_usage *usage, int a, int b)
{
    int words;
    const uint64_t *first = bm_map_mask(usage->job->map, usage->ranks[a], &words);
    const uint64_t *second = bm_map_mask(usage->job->map, usage->ranks[b], &words);
    return memcmp(first, second, (size_t) words * sizeof *first);
}

static int compare_ranks(const void *a, const void *b, void *usage)
{
    int first = *(const int *) a;
    int second = *(const int *) b;
    int order = compare_masks(usage, first, second);
    return order ? order : first - second;
}

/* Group the ranks by mask, and number the groups in order of their lowest rank. order is scratch
 * space with an entry for each rank. */
static void find_groups(struct bm_node_usage *usage, int *order)
{
    for (int local = 0; local < usage->rank_count; local++)
        order[local] = local;
    qsort_r(order, (size_t) usage->rank_count, sizeof *order, compare_ranks, usage);
    for (int i = 0; i < usage->rank_count; i++) {
        bool is_new = i == 0 || compare_masks(usage, order[i - 1], order[i]) != 0;
        usage->group_of[order[i]] = is_new ? order[i] : usage->group_of[order[i - 1]];
    }

    /* So far group_of holds the lowest rank of each rank's group. Turn that into a position. */
    for (int local = 0; local < usage->rank_count; local++) {
        int lowest = usage->group_of[local];
        usage->group_of[local] = lowest == local ? usage->group_count++ : usage->group_of[lowest];
        struct bm_mask_group *group = &usage->groups[usage->group_of[local]];
        int words;
        group->mask = bm_map_mask(usage->job->map, usage->ranks[local], &words);
        group->cpu_count = bm_map_row(usage->job->map, usage->ranks[local])->cpu_count;
        group->first_rank = lowest;
        group->rank_count++;
        if (__builtin_add_overflow(group->threads, bm_usage_threads(usage, local), &group->threads))
            group->threads = INT32_MAX;
    }
}

/* Mark the CPUs and cores that the job may use, and the cores that it does use. A scheduler can
 * grant part of a node without a cgroup. Which part is then unknown, so only the CPUs in the ranks'
 * masks count as usable. */
static void find_usable(struct bm_node_usage *usage, hwloc_const_bitmap_t within)
{
    const bindmap_machine_t *machine = usage->machine;
    int allowed = 0;
    for (int cpu = 0; cpu < machine->cpu_count; cpu++)
        allowed += machine->cpu[cpu].allowed != 0;
    int granted = bm_usage_resources(usage, 0)->granted;
    bool has_all = !usage->job->stated_rows && (granted == 0 || granted >= allowed);

    for (struct bm_core *core = usage->cores; core < usage->cores + usage->core_count; core++) {
        for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++) {
            bool is_used = false;
            for (int group = 0; group < usage->group_count && !is_used; group++)
                is_used = bm_mask_group_has(usage, &usage->groups[group], cpu);
            usage->cpus[cpu].is_usable =
                is_used || (has_all && machine->cpu[cpu].allowed &&
                            hwloc_bitmap_isset(within, (unsigned) machine->cpu[cpu].os));
            usage->usable_cpus += usage->cpus[cpu].is_usable;
            core->is_usable |= usage->cpus[cpu].is_usable;
            core->is_used |= is_used;
        }
        usage->usable_cores += core->is_usable;
        usage->used_cores += core->is_used;
    }
}

static void find_spare_cores(struct bm_node_usage *usage)
{
    bool uses_slow = false;
    for (int i = 0; i < usage->core_count; i++)
        if (usage->cores[i].is_used)
            uses_slow |= bm_core_type(usage, &usage->cores[i]) == BINDMAP_CORE_EFFICIENCY;
    for (struct bm_core *core = usage->cores; core < usage->cores + usage->core_count; core++) {
        bool is_slow = bm_core_type(usage, core) == BINDMAP_CORE_EFFICIENCY;
        core->is_spare = core->is_usable && !core->is_used && (uses_slow || !is_slow);
        usage->spare_cores += core->is_spare;
    }
}

/* A group is unbound if its mask has every usable CPU. But a job's part of a node that lies inside
 * one NUMA node is as good as a binding. */
static bool is_unbound(const struct bm_node_usage *usage, const struct bm_mask_group *group)
{
    if (usage->job->stated_rows || group->cpu_count < usage->usable_cpus)
        return false;
    const struct bm_row *row = bm_map_row(usage->job->map, usage->ranks[group->first_rank]);
    return group->cpu_count == usage->machine->cpu_count ||
           row->index[BINDMAP_NUMA] == BINDMAP_SPANS;
}

/* Count the cores of group and, if it is bound, add it to the counts of its cores and CPUs. */
static void count_group(struct bm_node_usage *usage, struct bm_mask_group *group)
{
    group->is_unbound = is_unbound(usage, group);
    for (struct bm_core *core = usage->cores; core < usage->cores + usage->core_count; core++) {
        if (!bm_mask_group_cpus_on(usage, group, core))
            continue;
        group->core_count++;
        if (group->is_unbound)
            continue;
        core->group_count++;
        core->rank_count += group->rank_count;
        for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++)
            usage->cpus[cpu].group_count += bm_mask_group_has(usage, group, cpu);
    }
}

bindmap_status_t bm_node_usage_make(const struct bm_placement *job, int node,
                                    struct bm_node_usage *usage)
{
    const bindmap_machine_t *machine = bindmap_machine(job->map, node);
    size_t ranks = (size_t) bindmap_node_size(job->map, node);
    size_t cpus = (size_t) machine->cpu_count;
    *usage = (struct bm_node_usage){
        .job = job,
        .machine = machine,
        .node = node,
        .rank_count = (int) ranks,
        .ranks = calloc(3 * ranks, sizeof(int)),
        .groups = calloc(ranks, sizeof(struct bm_mask_group)),
        .cores = calloc(cpus, sizeof(struct bm_core)),
        .cpus = calloc(cpus, sizeof(struct bm_cpu_use)),
    };
    if (!usage->ranks || !usage->groups || !usage->cores || !usage->cpus)
        return bm_fail_memory();
    usage->group_of = usage->ranks + ranks;
    bindmap_node_ranks(job->map, node, usage->ranks, usage->rank_count);

    find_cores(usage);
    find_groups(usage, usage->group_of + ranks);
    const char *list = bm_usage_resources(usage, 0)->texts[BM_TEXT_WITHIN];
    hwloc_bitmap_t within = hwloc_bitmap_alloc();
    if (!within)
        return bm_fail_memory();
    if (!list || bm_cpulist_parse(list, within) != BINDMAP_OK)
        hwloc_bitmap_fill(within);
    find_usable(usage, within);
    hwloc_bitmap_free(within);
    find_spare_cores(usage);
    for (int group = 0; group < usage->group_count; group++)
        count_group(usage, &usage->groups[group]);
    return BINDMAP_OK;
}

void bm_node_usage_free(struct bm_node_usage *usage)
{
    free(usage->ranks);
    free(usage->groups);
    free(usage->cores);
    free(usage->cpus);
    *usage = (struct bm_node_usage){0};
}
