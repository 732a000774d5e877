/* Checks for ranks and threads that get in each other's way. */
#include "audit/text.h"
#include "audit/verdict.h"

/* More ranks than CPUs; or than cores, while other cores have nothing to do. */
static bool is_crowded(const struct bm_survey *survey, const struct bm_pool *pool)
{
    return pool->rank_count > pool->cpu_count ||
           (pool->rank_count > pool->core_count && survey->spare_cores > 0);
}

/* A CPU of core that pool has in common with another bound pool, or -1. */
static int contested_cpu_on(const struct bm_survey *survey, const struct bm_pool *pool,
                            const struct bm_core *core)
{
    for (int cpu = core->first_cpu; cpu < core->first_cpu + core->cpu_count; cpu++)
        if (survey->cpus[cpu].pool_count > 1 && bm_pool_has(survey, pool, cpu))
            return cpu;
    return -1;
}

/* The first bound pool but this one with one of count CPUs from first. There must be one. */
static const struct bm_pool *find_rival(const struct bm_survey *survey, const struct bm_pool *pool,
                                        int first, int count)
{
    const struct bm_core cpus = {.first_cpu = first, .cpu_count = count};
    const struct bm_pool *rival = survey->pools;
    while (rival == pool || rival->is_unbound || !bm_pool_cpus_on(survey, rival, &cpus))
        rival++;
    return rival;
}

static void check_crossing(const struct bm_survey *survey, const struct bm_pool *pool,
                           struct bm_verdict *verdict)
{
    int cpu = -1;
    for (int i = 0; i < survey->core_count && cpu < 0; i++)
        cpu = contested_cpu_on(survey, pool, &survey->cores[i]);
    if (cpu < 0 || !bm_blame_pool(verdict, survey, pool))
        return;
    const struct bm_pool *rival = find_rival(survey, pool, cpu, 1);
    bm_say(verdict->message, "The mask of %s (%s) overlaps that of %s (%s).",
           bm_pool_words(survey, pool).text, bm_cpu_words(survey, pool->mask).text,
           bm_pool_words(survey, rival).text, bm_cpu_words(survey, rival->mask).text);
}

void bm_check_overlap(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++) {
        if (pool->is_unbound) {
            if (survey->rank_count > survey->usable_cpus && bm_blame_pool(verdict, survey, pool))
                bm_say(verdict->message, "%d ranks take turns on %d CPU%s.", survey->rank_count,
                       survey->usable_cpus, bm_plural(survey->usable_cpus));
        } else if (!is_crowded(survey, pool)) {
            check_crossing(survey, pool, verdict);
        } else if (bm_blame_pool(verdict, survey, pool)) {
            bm_say(verdict->message, "%d ranks are bound to just %d core%s (%s).", pool->rank_count,
                   pool->core_count, bm_plural(pool->core_count),
                   bm_cpu_words(survey, pool->mask).text);
        }
    }
}

void bm_check_threads(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    long total = 0;
    for (int i = 0; i < survey->pool_count; i++)
        total += survey->pools[i].threads;

    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++) {
        long threads = pool->is_unbound ? total : pool->threads;
        int ranks = pool->is_unbound ? survey->rank_count : pool->rank_count;
        if (threads == ranks || threads <= pool->cpu_count || !bm_blame_pool(verdict, survey, pool))
            continue;
        bm_say(verdict->message, "The %ld threads of %s take turns on %d CPU%s.", threads,
               ranks > pool->rank_count ? "the node" : bm_pool_words(survey, pool).text,
               pool->cpu_count, bm_plural(pool->cpu_count));
    }
}

/* A mask inside the claim is a binding that took and was then narrowed, as wrappers do. */
static bool leaves_claim(const uint64_t *mask, const uint64_t *claim, int words)
{
    uint64_t claimed = 0;
    uint64_t outside = 0;
    for (int i = 0; i < words; i++) {
        claimed |= claim[i];
        outside |= mask[i] & ~claim[i];
    }
    return claimed && outside;
}

void bm_check_claims(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    for (int local = 0; local < survey->rank_count; local++) {
        int words;
        const uint64_t *claim = bm_map_claim(survey->job->map, survey->ranks[local], &words);
        const uint64_t *mask = bm_survey_pool(survey, local)->mask;
        if (!leaves_claim(mask, claim, words) || !bm_blame(verdict, local))
            continue;
        bm_say(verdict->message,
               "The launcher says that it bound rank %d to %s, but it runs on %s.",
               survey->ranks[local], bm_cpu_words(survey, claim).text,
               bm_cpu_words(survey, mask).text);
        bm_say(verdict->fix,
               "Look for a wrapper, cgroup or container that binds again, and let only one of them "
               "bind: %s",
               bm_syntaxes[survey->job->launcher].unbound);
    }
}

/* A rank that has a node to itself needs no binding. */
void bm_check_unbound(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    if (survey->rank_count == 1 || survey->usable_cores == 1)
        return;
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++)
        if (pool->is_unbound && bm_blame_pool(verdict, survey, pool))
            bm_say(verdict->message,
                   "The kernel may move %s to any of %d cores, away from caches and memory.",
                   bm_pool_words(survey, pool).text, survey->usable_cores);
}

void bm_check_shared_cores(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    if (survey->spare_cores == 0)
        return;
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++) {
        const struct bm_core *core = survey->cores;
        const struct bm_core *end = core + survey->core_count;
        while (core < end && (core->pool_count < 2 || !bm_pool_cpus_on(survey, pool, core) ||
                              contested_cpu_on(survey, pool, core) >= 0))
            core++;
        if (core == end || !bm_blame_pool(verdict, survey, pool))
            continue;
        const struct bm_pool *rival = find_rival(survey, pool, core->first_cpu, core->cpu_count);
        bm_say(verdict->message, "Core %d runs both %s and %s, while %d core%s idle.",
               bm_core_index(survey, core, BINDMAP_CORE), bm_pool_words(survey, pool).text,
               bm_pool_words(survey, rival).text, survey->spare_cores,
               survey->spare_cores == 1 ? " is" : "s are");
    }
}
