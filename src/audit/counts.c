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
static struct things count_gpus(const struct bm_survey *survey)
{
    struct bm_index_set gpus = {0}, homes = {0};
    struct things things = {0};
    for (int local = 0; local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        if (uses->gpu_count == 0)
            return (struct things){1, 1};
        for (const struct bm_gpu_use *gpu = uses->gpus; gpu < uses->gpus + uses->gpu_count; gpu++) {
            things.gpus += bm_index_set_add(&gpus, gpu->device);
            things.domains += bm_index_set_add(
                &homes, bm_machine_devices(survey->machine)[gpu->device].first_cpu);
        }
    }
    if (things.gpus == 0 || survey->rank_count >= MANY_SHARERS * things.gpus)
        return (struct things){1, 1};
    return (struct things){things.gpus, things.gpus % things.domains ? 1 : things.domains};
}

/* Equal NUMA nodes count where the ranks share out all cores, and some get far more than others. */
static int count_domains(const struct bm_survey *survey, int *least, int *most,
                         struct bm_verdict *verdict)
{
    *least = INT32_MAX;
    *most = 0;
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++) {
        if (pool->is_unbound || pool->rank_count > 1)
            return 1;
        *least = pool->core_count < *least ? pool->core_count : *least;
        *most = pool->core_count > *most ? pool->core_count : *most;
    }
    if (survey->spare_cores > 0 || *most - *least < 4 || 2 * *most < 3 * *least)
        return 1;
    struct bm_domains domains = bm_domains_list(survey, BINDMAP_NUMA, verdict);
    int count = domains.count ? domains.count : 1;
    for (int i = 1; i < domains.count; i++)
        count = domains.list[i].cores == domains.list->cores ? count : 1;
    free(domains.list);
    return count;
}

void bm_check_rank_count(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    int ranks = survey->rank_count, least, most;
    struct things things = count_gpus(survey);
    if (!divides(ranks, things.gpus)) {
        bm_say(verdict->message, "%d ranks cannot have equal shares of %d GPUs.", ranks,
               things.gpus);
    } else if (!divides(ranks, things.domains)) {
        bm_say(verdict->message, "%d ranks cannot sit evenly beside the node's %d sets of GPUs.",
               ranks, things.domains);
    } else {
        things.domains = count_domains(survey, &least, &most, verdict);
        if (divides(ranks, things.domains))
            return;
        bm_say(verdict->message, "%d ranks on %d NUMA nodes get from %d to %d cores.", ranks,
               things.domains, least, most);
    }
    bm_blame_all(verdict, survey);

    int fewer = ranks - 1, more = ranks + 1;
    while (!is_even(fewer, things))
        fewer--;
    while (!is_even(more, things))
        more++;
    bool takes_more = more - ranks < ranks - fewer && more <= survey->usable_cores &&
                      (long) more * bm_survey_threads(survey, 0) <= survey->usable_cpus;
    bm_say(verdict->fix, "Start %d or %d ranks on each node: %s%d", fewer, more,
           bm_syntaxes[survey->job->launcher].per_node, takes_more ? more : fewer);
}
