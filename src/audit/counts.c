/* The check for a number of ranks that a node cannot share out evenly. */
#include "audit/domains.h"

/* With so many ranks on each GPU, one more makes little difference. */
#define MANY_SHARERS 4

/* What the ranks must divide, or be divided by; 1 where it does not matter. */
struct things {
    int gpus;
    int domains; /* NUMA nodes, or the sets of CPUs that have GPUs */
};

static bool divides(int ranks, int things)
{
    return ranks % things == 0 || things % ranks == 0;
}

static bool is_even(int ranks, struct things things)
{
    return divides(ranks, things.gpus) && divides(ranks, things.domains);
}

/* The GPUs in use, if every rank has one. */
static struct things count_gpus(const struct bm_node_usage *usage)
{
    struct bm_index_set gpus = {0}, homes = {0};
    struct things things = {0};
    for (int local = 0; local < usage->rank_count; local++) {
        const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
        if (resources->gpu_count == 0)
            return (struct things){1, 1};
        for (const struct bm_gpu_use *gpu = resources->gpus;
             gpu < resources->gpus + resources->gpu_count; gpu++) {
            things.gpus += bm_index_set_add(&gpus, gpu->device);
            things.domains +=
                bm_index_set_add(&homes, bm_machine_devices(usage->machine)[gpu->device].first_cpu);
        }
    }
    if (things.gpus == 0 || usage->rank_count >= MANY_SHARERS * things.gpus)
        return (struct things){1, 1};
    return (struct things){things.gpus, things.gpus % things.domains ? 1 : things.domains};
}

/* Equal NUMA nodes count where the ranks share out all cores, and some get far more than others. */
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
    struct things things = count_gpus(usage);
    if (!divides(ranks, things.gpus)) {
        bm_write_sentence(result->message, "%d ranks cannot have equal shares of %d GPUs.", ranks,
                          things.gpus);
    } else if (!divides(ranks, things.domains)) {
        bm_write_sentence(result->message,
                          "%d ranks cannot sit evenly beside the node's %d sets of GPUs.", ranks,
                          things.domains);
    } else {
        things.domains = count_domains(usage, &least, &most, result);
        if (divides(ranks, things.domains))
            return;
        bm_write_sentence(result->message, "%d ranks on %d NUMA nodes get from %d to %d cores.",
                          ranks, things.domains, least, most);
    }
    bm_flag_all(result, usage);

    int fewer = ranks - 1, more = ranks + 1;
    while (!is_even(fewer, things))
        fewer--;
    while (!is_even(more, things))
        more++;
    bool takes_more = more - ranks < ranks - fewer && more <= usage->usable_cores &&
                      (long) more * bm_usage_threads(usage, 0) <= usage->usable_cpus;
    bm_write_sentence(result->fix, "Start %d or %d ranks on each node: %s%d", fewer, more,
                      bm_syntaxes[usage->job->launcher].per_node, takes_more ? more : fewer);
}
