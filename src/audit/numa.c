/* The checks for ranks that span NUMA nodes, and for memory policies that name only remote memory.
 *
 * Spanning is a fault only if it can be avoided. To find out, the check measures each rank's share
 * of cores and packs the shares into the NUMA nodes, widest first, each into the one with the most
 * room. If they do not fit, it may suggest other numbers of ranks and cores. */
#include <string.h>

#include "audit/domains.h"
#include "audit/text.h"
#include "topo/cpulist.h"

/* A rank's share is counted in 840ths of a core, which any number from 1 to 8 divides evenly. */
#define CORE_PARTS 840

/* Return the share of cores of each rank in a bound group, in CORE_PARTS. A core that several
 * groups have is split evenly among them. Where several ranks have more than a core each, the share
 * is rounded down to whole cores, since they have no use for the remainder. */
static long share_of(const struct bm_node_usage *usage, const struct bm_mask_group *group)
{
    long parts = 0;
    for (int i = 0; i < usage->core_count; i++)
        if (bm_mask_group_cpus_on(usage, group, &usage->cores[i]))
            parts += CORE_PARTS / usage->cores[i].group_count;
    parts /= group->rank_count;
    return group->rank_count > 1 && parts > CORE_PARTS ? parts - parts % CORE_PARTS : parts;
}

/* Add a rank's share to the domain with the most room, and return whether it fits there. */
static bool pack(const struct bm_domains *domains, long share)
{
    struct bm_domain *best = domains->list;
    for (struct bm_domain *domain = best; domain < domains->list + domains->count; domain++)
        if (domain->cores * CORE_PARTS - domain->load > best->cores * CORE_PARTS - best->load)
            best = domain;
    best->load += share;
    return best->load <= best->cores * CORE_PARTS;
}

/* What the ranks of one bound group need. */
struct demand {
    long share; /* of each rank, in CORE_PARTS */
    int ranks;
    struct bm_domain *numa_node; /* where the ranks are now; NULL if they span NUMA nodes */
};

static int compare_demands(const void *left, const void *right)
{
    const struct demand *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

/* Write one demand for each bound group, the widest first, and return their number. */
static int list_demands(const struct bm_node_usage *usage, const struct bm_domains *domains,
                        struct demand *demands)
{
    long largest = 0;
    for (int i = 0; i < domains->count; i++)
        if (domains->list[i].cores * CORE_PARTS > largest)
            largest = domains->list[i].cores * CORE_PARTS;
    int count = 0;
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++) {
        if (group->is_unbound)
            continue;
        long share = share_of(usage, group);
        /* With at least one rank for each NUMA node, a rank needs no more than a whole NUMA node,
         * unless it has more threads than that has cores. */
        if (share > largest && usage->rank_count >= domains->count &&
            (long) bm_usage_threads(usage, group->first_rank) * CORE_PARTS <= largest)
            share = largest;
        int numa_node = bm_usage_index(usage, group->first_rank, BINDMAP_NUMA);
        demands[count++] =
            (struct demand){share, group->rank_count, bm_domains_find(domains, numa_node)};
    }
    qsort(demands, (size_t) count, sizeof *demands, compare_demands);
    return count;
}

/* Whether the ranks that span could each keep their share of cores inside one NUMA node. The other
 * ranks stay where they are or, with moves_all, are packed afresh too. */
static bool could_fit(const struct bm_domains *domains, const struct demand *demands, int count,
                      bool moves_all)
{
    for (int i = 0; i < domains->count; i++)
        domains->list[i].load = 0;
    for (const struct demand *demand = demands; !moves_all && demand < demands + count; demand++)
        if (demand->numa_node)
            demand->numa_node->load += demand->share * demand->ranks;
    for (const struct demand *demand = demands; demand < demands + count; demand++)
        for (int i = 0; (moves_all || !demand->numa_node) && i < demand->ranks; i++)
            if (!pack(domains, demand->share))
                return false;
    return true;
}

/* Flag the bound ranks that span NUMA nodes. Returns their number, and sets *first to the
 * lowest. */
static int flag_spanning_ranks(const struct bm_node_usage *usage, struct bm_check_result *result,
                               int *first)
{
    int count = 0;
    for (int local = usage->rank_count - 1; local >= 0; local--) {
        if (bm_usage_group(usage, local)->is_unbound ||
            bm_usage_index(usage, local, BINDMAP_NUMA) != BINDMAP_SPANS)
            continue;
        bm_flag_rank(result, *first = local);
        count++;
    }
    return count;
}

/* Report ranks that are narrower than a NUMA node but do not pack into the NUMA nodes, and suggest
 * numbers of ranks and cores that do. first is the rank to name, and widest the largest share. */
static void suggest_counts(const struct bm_node_usage *usage, const struct bm_domains *domains,
                           int first, long widest, struct bm_check_result *result)
{
    int cores = INT32_MAX;
    for (int i = 0; i < domains->count; i++)
        cores = domains->list[i].cores < cores ? domains->list[i].cores : cores;
    int fewer = usage->rank_count / domains->count, more = fewer + 1;
    if (fewer == 0 || more > cores || widest > (long) cores * CORE_PARTS)
        return;
    bm_write_sentence(
        result->message,
        "Rank %d (%s) spans NUMA nodes, since %d ranks of %ld cores do not fit in %d NUMA nodes "
        "of %d.",
        usage->ranks[first], bm_cpus_text(usage, bm_usage_group(usage, first)->mask).text,
        usage->rank_count, widest / CORE_PARTS, domains->count, cores);
    char goal[160], options[32];
    int kept = cores / (usage->rank_count % domains->count ? more : fewer);
    snprintf(
        goal, sizeof goal,
        "Start %d ranks of %d cores or %d ranks of %d on each node, or give the %d ranks %d each",
        fewer * domains->count, cores / fewer, more * domains->count, cores / more,
        usage->rank_count, kept);
    if (bm_usage_threads(usage, first) > kept)
        snprintf(goal + strlen(goal), sizeof goal - strlen(goal), ", with OMP_NUM_THREADS=%d",
                 kept);
    snprintf(options, sizeof options, " --threads %d", kept);
    bm_fix_by_plan(usage, goal, options, result->fix);
}

void bm_check_numa(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    int first = 0, spanning = flag_spanning_ranks(usage, result, &first);
    if (spanning == 0)
        return;
    struct bm_domains domains = bm_domains_list(usage, BINDMAP_NUMA, result);
    struct demand *demands = calloc((size_t) usage->group_count, sizeof *demands);
    result->is_out_of_memory |= !demands;
    int count = demands && domains.count > 1 ? list_demands(usage, &domains, demands) : 0;
    if (count &&
        (could_fit(&domains, demands, count, false) || could_fit(&domains, demands, count, true)))
        bm_write_sentence(result->message,
                          "Rank %d (%s) spans NUMA nodes, although every rank could have just one.",
                          usage->ranks[first],
                          bm_cpus_text(usage, bm_usage_group(usage, first)->mask).text);
    /* One rank across a boundary is a fair price for using every core. */
    else if (count && (spanning > 1 || usage->spare_cores > 0))
        suggest_counts(usage, &domains, first, demands->share, result);
    free(demands);
    free(domains.list);
}

/* Whether none of the NUMA nodes in nodes is local to the group's CPUs, and each is local to some
 * other CPU. This overwrites nodes. */
static bool are_remote(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                       hwloc_bitmap_t nodes)
{
    const bindmap_machine_t *machine = usage->machine;
    for (int is_own = 1; is_own >= 0; is_own--) {
        for (int cpu = 0; cpu < machine->cpu_count; cpu++) {
            const int32_t beside[] = {machine->cpu[cpu].numa_os, machine->cpu[cpu].fast_numa_os};
            for (int i = 0; bm_mask_group_has(usage, group, cpu) == is_own && i < 2; i++) {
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

void bm_check_memory(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    result->is_out_of_memory |= !nodes;
    for (int local = 0; nodes && local < usage->rank_count; local++) {
        const struct bm_mask_group *group = bm_usage_group(usage, local);
        const char *policy = bm_usage_resources(usage, local)->texts[BM_TEXT_MEMORY];
        const char *list = policy ? strchr(policy, ':') : NULL;
        if (!list || bm_cpulist_parse(++list, nodes) != BINDMAP_OK ||
            !are_remote(usage, group, nodes) || !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(
            result->message,
            "Rank %d runs on %s, but its policy (%.40s) takes memory from beside other CPUs.",
            usage->ranks[local], bm_cpus_text(usage, group->mask).text, policy);
        bm_fix_by_place(usage, "Leave out numactl's or the launcher's policy, or replace it",
                        " --memory local", result->fix);
    }
    hwloc_bitmap_free(nodes);
}
