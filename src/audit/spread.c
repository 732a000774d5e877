/* The checks for ranks that are spread badly over a node: unevenly, with many cores left idle, or
 * over both fast and slow cores. */
#include <stdlib.h>

#include "audit/domains.h"
#include "audit/text.h"

/* Whether a rank with weight threads should move from heavy to light. Three things must hold: heavy
 * has at least twice the threads per core, it is busy enough for its memory to be contended, and
 * after the move it would still have at least as many threads per core as light. */
static bool is_lopsided(const struct bm_domain *heavy, const struct bm_domain *light, int weight)
{
    return heavy->load * light->cores >= 2 * light->load * heavy->cores &&
           (heavy->load > 2 || 2 * heavy->used_cores >= heavy->cores) &&
           (heavy->load - weight) * light->cores >= (light->load + weight) * heavy->cores;
}

/* Return how many threads a rank counts as having. If it states none, and no ranks share a mask,
 * that is one for each of its cores, as in a plan. */
static int weight_of(const struct bm_node_usage *usage, int local)
{
    return bm_usage_resources(usage, local)->threads || usage->group_count < usage->rank_count
               ? bm_usage_threads(usage, local)
               : bm_usage_group(usage, local)->core_count;
}

/* Add the threads of each rank to the load of its domain. Returns false if some rank is not inside
 * a single domain. */
static bool load_domains(const struct bm_node_usage *usage, bindmap_level_t level,
                         const struct bm_domains *domains)
{
    for (int local = 0; local < usage->rank_count; local++) {
        struct bm_domain *domain = bm_domains_find(domains, bm_usage_index(usage, local, level));
        if (!domain)
            return false;
        domain->load += weight_of(usage, local);
    }
    return true;
}

/* Flag the ranks that should move to the domain with the fewest threads per core. */
static void weigh_domains(const struct bm_node_usage *usage, bindmap_level_t level,
                          const struct bm_domains *domains, struct bm_check_result *result)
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
    for (int local = 0; local < usage->rank_count; local++) {
        /* Ranks are near GPUs on purpose, so a domain with a GPU is compared only with others that
         * have one. */
        const struct bm_domain *heavy =
            bm_domains_find(domains, bm_usage_index(usage, local, level));
        const struct bm_domain *other = heavy->has_gpu ? light_with_gpu : light;
        int threads = weight_of(usage, local);
        if (other && is_lopsided(heavy, other, threads) && bm_flag_rank(result, local))
            bm_write_sentence(result->message, "%ld %s crowd %s %d, while %s %d has %ld.",
                              heavy->load, threads > 1 ? "threads" : "ranks", noun, heavy->index,
                              noun, other->index, other->load);
    }
}

/* Flag ranks that have at most a third of the cores of the widest, since ranks with equal work all
 * wait for the narrowest. If a rank states a thread count, the widths are taken to be intended. */
static void weigh_ranks(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    const struct bm_mask_group *wide = usage->groups;
    for (const struct bm_mask_group *group = wide; group < usage->groups + usage->group_count;
         group++) {
        if (group->is_unbound || group->rank_count > 1 ||
            bm_usage_resources(usage, group->first_rank)->threads)
            return;
        if (group->core_count > wide->core_count)
            wide = group;
    }
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++)
        if (wide->core_count >= 3 * group->core_count && bm_flag_group(result, usage, group))
            bm_write_sentence(result->message, "Rank %d has %d core%s, while rank %d has %d.",
                              usage->ranks[group->first_rank], group->core_count,
                              bm_plural(group->core_count), usage->ranks[wide->first_rank],
                              wide->core_count);
}

void bm_check_balance(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    static const bindmap_level_t levels[] = {BINDMAP_NUMA, BINDMAP_PACKAGE};
    for (size_t i = 0; i < sizeof levels / sizeof *levels && !result->message[0]; i++) {
        struct bm_domains domains = bm_domains_list(usage, levels[i], result);
        if (domains.count > 1 && load_domains(usage, levels[i], &domains))
            weigh_domains(usage, levels[i], &domains, result);
        free(domains.list);
    }
    if (!result->message[0])
        weigh_ranks(usage, result);
}

/* Whether there is exactly one rank in each L3. Programs that are limited by memory bandwidth are
 * run that way on purpose. */
static bool has_a_rank_in_each_l3(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    struct bm_domains caches = bm_domains_list(usage, BINDMAP_L3, result);
    bool has_one = caches.count > 1 && caches.count == usage->rank_count &&
                   load_domains(usage, BINDMAP_L3, &caches);
    for (int i = 0; i < caches.count; i++)
        has_one &= caches.list[i].load > 0;
    free(caches.list);
    return has_one;
}

/* Report a job that leaves at least half of its cores idle. A serial run, and a job with a GPU for
 * each rank, have no use for more cores. */
void bm_check_idle_cores(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    int cores = usage->spare_cores + usage->used_cores;
    long threads = 0;
    for (int i = 0; i < usage->group_count; i++)
        threads += usage->groups[i].threads;
    /* If the job has enough threads but they are crowded together, another check reports that. */
    if (2 * usage->used_cores > cores || 2 * threads > cores || bm_map_size(usage->job->map) == 1 ||
        usage->rank_count <= bm_machine_count_gpus(usage->machine) ||
        has_a_rank_in_each_l3(usage, result))
        return;
    bm_flag_all(result, usage);
    bm_write_sentence(result->message,
                      "%d of the %d cores that the job may use on the node belong%s to no rank.",
                      usage->spare_cores, cores, usage->spare_cores == 1 ? "s" : "");

    char goal[96];
    snprintf(goal, sizeof goal, "Start up to %d ranks on each node, or share its cores out", cores);
    /* Without --threads, a plan would give each rank only OMP_NUM_THREADS cores. */
    char options[32] = "";
    if (bm_usage_resources(usage, 0)->threads)
        snprintf(options, sizeof options, " --threads %d", bm_cores_per_rank(usage));
    bm_fix_by_plan(usage, goal, options, result->fix);
}

static bool has_type(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                     bindmap_core_type_t type)
{
    for (const struct bm_core *core = usage->cores; core < usage->cores + usage->core_count; core++)
        if (bm_core_type(usage, core) == type && bm_mask_group_cpus_on(usage, group, core))
            return true;
    return false;
}

void bm_check_cpu_kinds(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    const struct bm_mask_group *end = usage->groups + usage->group_count;
    const struct bm_mask_group *fast = usage->groups;
    while (fast < end && (fast->is_unbound || !has_type(usage, fast, BINDMAP_CORE_PERFORMANCE)))
        fast++;
    for (const struct bm_mask_group *group = usage->groups; fast < end && group < end; group++) {
        if (group->is_unbound || !has_type(usage, group, BINDMAP_CORE_EFFICIENCY) ||
            !bm_flag_group(result, usage, group))
            continue;
        bm_write_sentence(result->message,
                          "Work on the performance cores will wait for the efficiency cores of %s.",
                          bm_group_ranks_text(usage, group).text);
        bm_fix_by_plan(usage, "Keep to the performance cores", " --cpu-kind performance",
                       result->fix);
    }
}
