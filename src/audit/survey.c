#include "audit/survey.h"

#include <stdlib.h>
#include <string.h>

#include "topo/cpulist.h"
#include "util/error.h"

int bm_pool_cpus_on(const struct bm_survey *survey, const struct bm_pool *pool,
                    const struct bm_core *core)
{
    int count = 0;
    for (int i = 0; i < core->cpu_count; i++)
        count += bm_pool_has(survey, pool, core->first_cpu + i);
    return count;
}

static void find_cores(struct bm_survey *survey)
{
    const struct bm_cpu *cpu = survey->machine->cpu;
    for (int i = 0; i < survey->machine->cpu_count; i++) {
        int core = cpu[i].index[BINDMAP_CORE];
        if (i == 0 || core < 0 || core != cpu[i - 1].index[BINDMAP_CORE])
            survey->cores[survey->core_count++].first_cpu = i;
        survey->cores[survey->core_count - 1].cpu_count++;
    }
}

static int compare_masks(const struct bm_survey *survey, int a, int b)
{
    int words;
    const uint64_t *first = bm_map_mask(survey->job->map, survey->ranks[a], &words);
    const uint64_t *second = bm_map_mask(survey->job->map, survey->ranks[b], &words);
    return memcmp(first, second, (size_t) words * sizeof *first);
}

static int compare_ranks(const void *a, const void *b, void *survey)
{
    int first = *(const int *) a;
    int second = *(const int *) b;
    int order = compare_masks(survey, first, second);
    return order ? order : first - second;
}

/* Pools come in order of their lowest rank. order has room for the ranks. */
static void find_pools(struct bm_survey *survey, int *order)
{
    for (int local = 0; local < survey->rank_count; local++)
        order[local] = local;
    qsort_r(order, (size_t) survey->rank_count, sizeof *order, compare_ranks, survey);
    for (int i = 0; i < survey->rank_count; i++) {
        bool is_new = i == 0 || compare_masks(survey, order[i - 1], order[i]) != 0;
        survey->pool_of[order[i]] = is_new ? order[i] : survey->pool_of[order[i - 1]];
    }

    /* So far each rank has the lowest rank of its pool. */
    for (int local = 0; local < survey->rank_count; local++) {
        int lowest = survey->pool_of[local];
        survey->pool_of[local] = lowest == local ? survey->pool_count++ : survey->pool_of[lowest];
        struct bm_pool *pool = &survey->pools[survey->pool_of[local]];
        int words;
        pool->mask = bm_map_mask(survey->job->map, survey->ranks[local], &words);
        pool->cpu_count = bm_map_row(survey->job->map, survey->ranks[local])->cpu_count;
        pool->first_rank = lowest;
        pool->rank_count++;
        if (__builtin_add_overflow(pool->threads, bm_survey_threads(survey, local), &pool->threads))
            pool->threads = INT32_MAX;
    }
}

/* A scheduler can give a job part of a node without a cgroup. Which part is not known, so then
 * only the ranks' own CPUs count. */
static void find_usable(struct bm_survey *survey, hwloc_const_bitmap_t within)
{
    const bindmap_machine_t *machine = survey->machine;
    int allowed = 0;
    for (int cpu = 0; cpu < machine->cpu_count; cpu++)
        allowed += machine->cpu[cpu].allowed != 0;
    int granted = bm_survey_uses(survey, 0)->granted;
    bool has_all = !survey->job->stated_rows && (granted == 0 || granted >= allowed);

    for (struct bm_core *core = survey->cores; core < survey->cores + survey->core_count; core++) {
        for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++) {
            bool is_used = false;
            for (int pool = 0; pool < survey->pool_count && !is_used; pool++)
                is_used = bm_pool_has(survey, &survey->pools[pool], cpu);
            survey->cpus[cpu].is_usable =
                is_used || (has_all && machine->cpu[cpu].allowed &&
                            hwloc_bitmap_isset(within, (unsigned) machine->cpu[cpu].os));
            survey->usable_cpus += survey->cpus[cpu].is_usable;
            core->is_usable |= survey->cpus[cpu].is_usable;
            core->is_used |= is_used;
        }
        survey->usable_cores += core->is_usable;
        survey->used_cores += core->is_used;
    }
}

static void find_spare_cores(struct bm_survey *survey)
{
    bool uses_slow = false;
    for (int i = 0; i < survey->core_count; i++)
        if (survey->cores[i].is_used)
            uses_slow |= bm_core_type(survey, &survey->cores[i]) == BINDMAP_CORE_EFFICIENCY;
    for (struct bm_core *core = survey->cores; core < survey->cores + survey->core_count; core++) {
        bool is_slow = bm_core_type(survey, core) == BINDMAP_CORE_EFFICIENCY;
        core->is_spare = core->is_usable && !core->is_used && (uses_slow || !is_slow);
        survey->spare_cores += core->is_spare;
    }
}

/* A job's part of a node is a binding of a kind, unless it reaches over several NUMA nodes. */
static bool is_unbound(const struct bm_survey *survey, const struct bm_pool *pool)
{
    if (survey->job->stated_rows || pool->cpu_count < survey->usable_cpus)
        return false;
    const struct bm_row *row = bm_map_row(survey->job->map, survey->ranks[pool->first_rank]);
    return pool->cpu_count == survey->machine->cpu_count ||
           row->index[BINDMAP_NUMA] == BINDMAP_SPANS;
}

static void add_pool(struct bm_survey *survey, struct bm_pool *pool)
{
    pool->is_unbound = is_unbound(survey, pool);
    for (struct bm_core *core = survey->cores; core < survey->cores + survey->core_count; core++) {
        if (!bm_pool_cpus_on(survey, pool, core))
            continue;
        pool->core_count++;
        if (pool->is_unbound)
            continue;
        core->pool_count++;
        core->rank_count += pool->rank_count;
        for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++)
            survey->cpus[cpu].pool_count += bm_pool_has(survey, pool, cpu);
    }
}

bindmap_status_t bm_survey_make(const struct bm_placement *job, int node, struct bm_survey *survey)
{
    const bindmap_machine_t *machine = bindmap_machine(job->map, node);
    size_t ranks = (size_t) bindmap_node_size(job->map, node);
    size_t cpus = (size_t) machine->cpu_count;
    *survey = (struct bm_survey){
        .job = job,
        .machine = machine,
        .node = node,
        .rank_count = (int) ranks,
        .ranks = calloc(3 * ranks, sizeof(int)),
        .pools = calloc(ranks, sizeof(struct bm_pool)),
        .cores = calloc(cpus, sizeof(struct bm_core)),
        .cpus = calloc(cpus, sizeof(struct bm_cpu_use)),
    };
    if (!survey->ranks || !survey->pools || !survey->cores || !survey->cpus)
        return bm_fail_memory();
    survey->pool_of = survey->ranks + ranks;
    bindmap_node_ranks(job->map, node, survey->ranks, survey->rank_count);

    find_cores(survey);
    find_pools(survey, survey->pool_of + ranks);
    const char *list = bm_survey_uses(survey, 0)->texts[BM_TEXT_WITHIN];
    hwloc_bitmap_t within = hwloc_bitmap_alloc();
    if (!within)
        return bm_fail_memory();
    if (!list || bm_cpulist_parse(list, within) != BINDMAP_OK)
        hwloc_bitmap_fill(within);
    find_usable(survey, within);
    hwloc_bitmap_free(within);
    find_spare_cores(survey);
    for (int pool = 0; pool < survey->pool_count; pool++)
        add_pool(survey, &survey->pools[pool]);
    return BINDMAP_OK;
}

void bm_survey_free(struct bm_survey *survey)
{
    free(survey->ranks);
    free(survey->pools);
    free(survey->cores);
    free(survey->cpus);
    *survey = (struct bm_survey){0};
}
