/* Checks for ranks that are away from their memory. */
#include <string.h>

#include "audit/domains.h"
#include "audit/text.h"
#include "topo/cpulist.h"

/* Shares of cores are counted in these parts, which 1 to 8 ranks divide evenly. */
#define CORE_PARTS 840

/* The parts of cores that fall to each rank of a bound pool. A pool has no use for a remainder. */
static long share_of(const struct bm_survey *survey, const struct bm_pool *pool)
{
    long parts = 0;
    for (int i = 0; i < survey->core_count; i++)
        if (bm_pool_cpus_on(survey, pool, &survey->cores[i]))
            parts += CORE_PARTS / survey->cores[i].pool_count;
    parts /= pool->rank_count;
    return pool->rank_count > 1 && parts > CORE_PARTS ? parts - parts % CORE_PARTS : parts;
}

/* Put a rank into the emptiest domain, if it fits there. */
static bool pack(const struct bm_domains *domains, long share)
{
    struct bm_domain *best = domains->list;
    for (struct bm_domain *domain = best; domain < domains->list + domains->count; domain++)
        if (domain->cores * CORE_PARTS - domain->load > best->cores * CORE_PARTS - best->load)
            best = domain;
    best->load += share;
    return best->load <= best->cores * CORE_PARTS;
}

struct claim {
    long share;
    int ranks;
    struct bm_domain *home; /* NULL if they span */
};

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

/* One for each bound pool, the widest first. Gives how many. */
static int list_claims(const struct bm_survey *survey, const struct bm_domains *domains,
                       struct claim *claims)
{
    long largest = 0;
    for (int i = 0; i < domains->count; i++)
        if (domains->list[i].cores * CORE_PARTS > largest)
            largest = domains->list[i].cores * CORE_PARTS;
    int count = 0;
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++) {
        if (pool->is_unbound)
            continue;
        long share = share_of(survey, pool);
        /* With a rank for each NUMA node, no rank need be wider than one, but for its threads. */
        if (share > largest && survey->rank_count >= domains->count &&
            (long) bm_survey_threads(survey, pool->first_rank) * CORE_PARTS <= largest)
            share = largest;
        int home = bm_survey_cell(survey, pool->first_rank, BINDMAP_NUMA);
        claims[count++] = (struct claim){share, pool->rank_count, bm_domains_find(domains, home)};
    }
    qsort(claims, (size_t) count, sizeof *claims, compare_claims);
    return count;
}

/* Whether the ranks that span could each keep their share of cores inside one NUMA node, with the
 * others left where they are or all dealt out afresh. */
static bool could_fit(const struct bm_domains *domains, const struct claim *claims, int count,
                      bool moves_all)
{
    for (int i = 0; i < domains->count; i++)
        domains->list[i].load = 0;
    for (const struct claim *claim = claims; !moves_all && claim < claims + count; claim++)
        if (claim->home)
            claim->home->load += claim->share * claim->ranks;
    for (const struct claim *claim = claims; claim < claims + count; claim++)
        for (int i = 0; (moves_all || !claim->home) && i < claim->ranks; i++)
            if (!pack(domains, claim->share))
                return false;
    return true;
}

/* Blame the bound ranks that span. Gives how many they are, and the first in *first. */
static int blame_spanning(const struct bm_survey *survey, struct bm_verdict *verdict, int *first)
{
    int count = 0;
    for (int local = survey->rank_count - 1; local >= 0; local--) {
        if (bm_survey_pool(survey, local)->is_unbound ||
            bm_survey_cell(survey, local, BINDMAP_NUMA) != BINDMAP_SPANS)
            continue;
        bm_blame(verdict, *first = local);
        count++;
    }
    return count;
}

/* Ranks that are narrower than a NUMA node, but do not divide it, need other counts. */
static void suggest_counts(const struct bm_survey *survey, const struct bm_domains *domains,
                           int first, long widest, struct bm_verdict *verdict)
{
    int cores = INT32_MAX;
    for (int i = 0; i < domains->count; i++)
        cores = domains->list[i].cores < cores ? domains->list[i].cores : cores;
    int fewer = survey->rank_count / domains->count, more = fewer + 1;
    if (fewer == 0 || more > cores || widest > (long) cores * CORE_PARTS)
        return;
    bm_say(verdict->message,
           "Rank %d (%s) spans NUMA nodes, since %d ranks of %ld cores do not fit in %d NUMA nodes "
           "of %d.",
           survey->ranks[first], bm_cpu_words(survey, bm_survey_pool(survey, first)->mask).text,
           survey->rank_count, widest / CORE_PARTS, domains->count, cores);
    char aim[160], options[32];
    int kept = cores / (survey->rank_count % domains->count ? more : fewer);
    snprintf(
        aim, sizeof aim,
        "Start %d ranks of %d cores or %d ranks of %d on each node, or give the %d ranks %d each",
        fewer * domains->count, cores / fewer, more * domains->count, cores / more,
        survey->rank_count, kept);
    if (bm_survey_threads(survey, first) > kept)
        snprintf(aim + strlen(aim), sizeof aim - strlen(aim), ", with OMP_NUM_THREADS=%d", kept);
    snprintf(options, sizeof options, " --threads %d", kept);
    bm_fix_by_plan(survey, aim, options, verdict->fix);
}

void bm_check_numa(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    int first = 0, spanning = blame_spanning(survey, verdict, &first);
    if (spanning == 0)
        return;
    struct bm_domains domains = bm_domains_list(survey, BINDMAP_NUMA, verdict);
    struct claim *claims = calloc((size_t) survey->pool_count, sizeof *claims);
    verdict->is_out_of_memory |= !claims;
    int count = claims && domains.count > 1 ? list_claims(survey, &domains, claims) : 0;
    if (count &&
        (could_fit(&domains, claims, count, false) || could_fit(&domains, claims, count, true)))
        bm_say(verdict->message,
               "Rank %d (%s) spans NUMA nodes, although every rank could have just one.",
               survey->ranks[first],
               bm_cpu_words(survey, bm_survey_pool(survey, first)->mask).text);
    /* One rank across a boundary is a fair price for using every core. */
    else if (count && (spanning > 1 || survey->spare_cores > 0))
        suggest_counts(survey, &domains, first, claims->share, verdict);
    free(claims);
    free(domains.list);
}

/* Whether none of nodes is beside the pool, and all are beside other CPUs. nodes is used up. */
static bool are_remote(const struct bm_survey *survey, const struct bm_pool *pool,
                       hwloc_bitmap_t nodes)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int is_own = 1; is_own >= 0; is_own--) {
        for (int cpu = 0; cpu < machine->cpu_count; cpu++) {
            const int32_t beside[] = {machine->cpu[cpu].numa_os, machine->cpu[cpu].fast_numa_os};
            for (int i = 0; bm_pool_has(survey, pool, cpu) == is_own && i < 2; i++) {
                if (beside[i] < 0 || !hwloc_bitmap_isset(nodes, (unsigned) beside[i]))
                    continue;
                if (is_own)
                    return false;
                hwloc_bitmap_clr(nodes, (unsigned) beside[i]);
            }
        }
    }
    return hwloc_bitmap_iszero(nodes);
}

void bm_check_memory(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    verdict->is_out_of_memory |= !nodes;
    for (int local = 0; nodes && local < survey->rank_count; local++) {
        const struct bm_pool *pool = bm_survey_pool(survey, local);
        const char *policy = bm_survey_uses(survey, local)->texts[BM_TEXT_MEMORY];
        const char *list = policy ? strchr(policy, ':') : NULL;
        if (!list || bm_cpulist_parse(++list, nodes) != BINDMAP_OK ||
            !are_remote(survey, pool, nodes) || !bm_blame(verdict, local))
            continue;
        bm_say(verdict->message,
               "Rank %d runs on %s, but its policy (%.40s) takes memory from beside other CPUs.",
               survey->ranks[local], bm_cpu_words(survey, pool->mask).text, policy);
        bm_fix_by_place(survey, "Leave out numactl's or the launcher's policy, or replace it",
                        " --memory local", verdict->fix);
    }
    hwloc_bitmap_free(nodes);
}
