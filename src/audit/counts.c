/* The check for a number of ranks that does not divide evenly among a node's GPUs or NUMA nodes. */
#include "audit/domains.h"

/* With so many ranks on each GPU, one more makes little difference. */
#define MANY_SHARERS 4

/* Numbers that the count of ranks should divide, or be a multiple of; 1 where it does not
 * matter. */
struct target_counts {
    int gpus;
    int domains; /* NUMA nodes, or the distinct sets of CPUs that GPUs are local to */
};

static bool divides(int ranks, int count)
{
    return ranks % count == 0 || count % ranks == 0;
}

static bool is_even(int ranks, struct target_counts targets)
{
    return divides(ranks, targets.gpus) && divides(ranks, targets.domains);
}

/* Count the GPUs in use, and the sets of CPUs that they are local to. Both counts are 1 if some
 * rank has no GPU, or if there are MANY_SHARERS or more ranks per GPU. */
static struct target_counts count_gpus(const struct bm_node_usage *usage)
{
    struct bm_index_set gpus = {0}, localities = {0};
    struct target_counts targets = {0};
    for (int local = 0; local < usage->rank_count; local++) {
        const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
        if (resources->gpu_count == 0)
            return (struct target_counts){1, 1};
        for (const struct bm_gpu_use *gpu = resources->gpus;
             gpu < resources->gpus + resources->gpu_count; gpu++) {
            targets.gpus += bm_index_set_add(&gpus, gpu->device);
            targets.domains += bm_index_set_add(
                &localities, bm_machine_devices(usage->machine)[gpu->device].first_cpu);
        }
    }
    if (targets.gpus == 0 || usage->rank_count >= MANY_SHARERS * targets.gpus)
        return (struct target_counts){1, 1};
    return (struct target_counts){targets.gpus,
                                  targets.gpus % targets.domains ? 1 : targets.domains};
}

/* Return the number of NUMA nodes if it matters, and otherwise 1. It matters if the NUMA nodes are
 * equally large, the ranks have their own masks and use all cores, and some rank has far more cores
 * than another. *least and *most are then the cores of the narrowest and the widest rank. */
static int count_domains(const struct bm_node_usage *usage, int *least, int *most,
                         struct bm_check_result *result)
{
    *least = INT32_MAX;
    *most = 0;
    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++) {
        if (group->is_unbound || group->rank_count > 1)
            return 1;
        *least = group->core_count < *least ? group->core_count : *least;
        *most = group->core_count > *most ? group->core_count : *most;
    }
    if (usage->spare_cores > 0 || *most - *least < 4 || 2 * *most < 3 * *least)
        return 1;
    struct bm_domains domains = bm_domains_list(usage, BINDMAP_NUMA, result);
    int count = domains.count ? domains.count : 1;
    for (int i = 1; i < domains.count; i++)
        count = domains.list[i].cores == domains.list->cores ? count : 1;
    free(domains.list);
    return count;
}

void bm_check_rank_count(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    int ranks = usage->rank_count, least, most;
    struct target_counts targets = count_gpus(usage);
    if (!divides(ranks, targets.gpus)) {
        bm_write_sentence(result->message, "%d ranks cannot have equal shares of %d GPUs.", ranks,
                          targets.gpus);
    } else if (!divides(ranks, targets.domains)) {
        bm_write_sentence(result->message,
                          "%d ranks cannot sit evenly beside the node's %d sets of GPUs.", ranks,
                          targets.domains);
    } else {
        targets.domains = count_domains(usage, &least, &most, result);
        if (divides(ranks, targets.domains))
            return;
        bm_write_sentence(result->message, "%d ranks on %d NUMA nodes get from %d to %d cores.",
                          ranks, targets.domains, least, most);
    }
    bm_flag_all(result, usage);

    int fewer = ranks - 1, more = ranks + 1;
    while (!is_even(fewer, targets))
        fewer--;
    while (!is_even(more, targets))
        more++;
    bool takes_more = more - ranks < ranks - fewer && more <= usage->usable_cores &&
                      (long) more * bm_usage_threads(usage, 0) <= usage->usable_cpus;
    bm_write_sentence(result->fix, "Start %d or %d ranks on each node: %s%d", fewer, more,
                      bm_syntaxes[usage->job->launcher].per_node, takes_more ? more : fewer);
}
