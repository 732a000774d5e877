/* Checks for ranks that use the machine badly. */
#include <stdlib.h>

#include "audit/domains.h"
#include "audit/text.h"

/* Whether heavy has twice the load on each core, enough for its memory to be contended, and would
 * still have no less after handing a rank of this weight to light. */
static bool is_lopsided(const struct bm_domain *heavy, const struct bm_domain *light, int weight)
{
    return heavy->load * light->cores >= 2 * light->load * heavy->cores &&
           (heavy->load > 2 || 2 * heavy->used_cores >= heavy->cores) &&
           (heavy->load - weight) * light->cores >= (light->load + weight) * heavy->cores;
}

/* Give each domain the threads of its ranks. False if a rank is in no one domain. */
static bool load_domains(const struct bm_survey *survey, bindmap_level_t level,
                         const struct bm_domains *domains)
{
    for (int local = 0; local < survey->rank_count; local++) {
        struct bm_domain *domain = bm_domains_find(domains, bm_survey_cell(survey, local, level));
        if (!domain)
            return false;
        domain->load += bm_survey_threads(survey, local);
    }
    return true;
}

static void weigh_domains(const struct bm_survey *survey, bindmap_level_t level,
                          const struct bm_domains *domains, struct bm_verdict *verdict)
{
    const struct bm_domain *light = NULL;
    const struct bm_domain *light_with_gpu = NULL;
    for (const struct bm_domain *at = domains->list; at < domains->list + domains->count; at++) {
        if (!light || at->load * light->cores < light->load * at->cores)
            light = at;
        if (at->has_gpu && (!light_with_gpu ||
                            at->load * light_with_gpu->cores < light_with_gpu->load * at->cores))
            light_with_gpu = at;
    }
    const char *noun = level == BINDMAP_NUMA ? "NUMA node" : "package";
    for (int local = 0; local < survey->rank_count; local++) {
        /* Ranks that gather round the GPUs are there on purpose. */
        const struct bm_domain *heavy =
            bm_domains_find(domains, bm_survey_cell(survey, local, level));
        const struct bm_domain *other = heavy->has_gpu ? light_with_gpu : light;
        int threads = bm_survey_threads(survey, local);
        if (other && is_lopsided(heavy, other, threads) && bm_blame(verdict, local))
            bm_say(verdict->message, "%ld %s crowd %s %d, while %s %d has %ld.", heavy->load,
                   threads > 1 ? "threads" : "ranks", noun, heavy->index, noun, other->index,
                   other->load);
    }
}

/* Ranks that do equal work wait for the narrowest. Stated threads say that widths are meant. */
static void weigh_ranks(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    const struct bm_pool *wide = survey->pools;
    for (const struct bm_pool *pool = wide; pool < survey->pools + survey->pool_count; pool++) {
        if (pool->is_unbound || pool->rank_count > 1 ||
            bm_survey_uses(survey, pool->first_rank)->threads)
            return;
        if (pool->core_count > wide->core_count)
            wide = pool;
    }
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++)
        if (wide->core_count >= 3 * pool->core_count && bm_blame_pool(verdict, survey, pool))
            bm_say(verdict->message, "Rank %d has %d core%s, while rank %d has %d.",
                   survey->ranks[pool->first_rank], pool->core_count, bm_plural(pool->core_count),
                   survey->ranks[wide->first_rank], wide->core_count);
}

void bm_check_balance(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    static const bindmap_level_t levels[] = {BINDMAP_NUMA, BINDMAP_PACKAGE};
    for (size_t i = 0; i < sizeof levels / sizeof *levels && !verdict->message[0]; i++) {
        struct bm_domains domains = bm_domains_list(survey, levels[i], verdict);
        if (domains.count > 1 && load_domains(survey, levels[i], &domains))
            weigh_domains(survey, levels[i], &domains, verdict);
        free(domains.list);
    }
    if (!verdict->message[0])
        weigh_ranks(survey, verdict);
}

/* That is how codes that wait for memory are run. */
static bool has_a_rank_in_each_l3(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    struct bm_domains caches = bm_domains_list(survey, BINDMAP_L3, verdict);
    bool has_one = caches.count > 1 && caches.count == survey->rank_count &&
                   load_domains(survey, BINDMAP_L3, &caches);
    for (int i = 0; i < caches.count; i++)
        has_one &= caches.list[i].load > 0;
    free(caches.list);
    return has_one;
}

/* A serial run, and a job with a rank for each GPU, have no use for more cores. */
void bm_check_idle_cores(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    int cores = survey->spare_cores + survey->used_cores;
    long threads = 0;
    for (int i = 0; i < survey->pool_count; i++)
        threads += survey->pools[i].threads;
    /* Where the threads would fill the cores if only they were spread, another finding says so. */
    if (2 * survey->used_cores > cores || 2 * threads > cores ||
        bm_map_size(survey->job->map) == 1 ||
        survey->rank_count <= bm_machine_count_gpus(survey->machine) ||
        has_a_rank_in_each_l3(survey, verdict))
        return;
    bm_blame_all(verdict, survey);
    bm_say(verdict->message,
           "%d of the %d cores that the job may use on the node belong%s to no rank.",
           survey->spare_cores, cores, survey->spare_cores == 1 ? "s" : "");

    char aim[96];
    snprintf(aim, sizeof aim, "Start up to %d ranks on each node, or share its cores out", cores);
    /* A plan would otherwise keep to OMP_NUM_THREADS. */
    char options[32] = "";
    if (bm_survey_uses(survey, 0)->threads)
        snprintf(options, sizeof options, " --threads %d", bm_cores_for_each(survey));
    bm_fix_by_plan(survey, aim, options, verdict->fix);
}

static bool has_type(const struct bm_survey *survey, const struct bm_pool *pool,
                     bindmap_core_type_t type)
{
    for (const struct bm_core *core = survey->cores; core < survey->cores + survey->core_count;
         core++)
        if (bm_core_type(survey, core) == type && bm_pool_cpus_on(survey, pool, core))
            return true;
    return false;
}

void bm_check_cpu_kinds(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    const struct bm_pool *end = survey->pools + survey->pool_count;
    const struct bm_pool *fast = survey->pools;
    while (fast < end && (fast->is_unbound || !has_type(survey, fast, BINDMAP_CORE_PERFORMANCE)))
        fast++;
    for (const struct bm_pool *pool = survey->pools; fast < end && pool < end; pool++) {
        if (pool->is_unbound || !has_type(survey, pool, BINDMAP_CORE_EFFICIENCY) ||
            !bm_blame_pool(verdict, survey, pool))
            continue;
        bm_say(verdict->message,
               "Work on the performance cores will wait for the efficiency cores of %s.",
               bm_pool_words(survey, pool).text);
        bm_fix_by_plan(survey, "Keep to the performance cores", " --cpu-kind performance",
                       verdict->fix);
    }
}
