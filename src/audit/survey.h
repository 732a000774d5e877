/* How the ranks of one node use its cores: the facts that the checks and the drawings work from. */
#ifndef BM_AUDIT_SURVEY_H
#define BM_AUDIT_SURVEY_H

#include "audit/audit.h"

/* The ranks with one mask. The kernel shares its CPUs out among them. */
struct bm_pool {
    const uint64_t *mask;
    int first_rank; /* local */
    int rank_count;
    int threads; /* of all its ranks, at least one each */
    int cpu_count;
    int core_count;
    bool is_unbound; /* it has the run of the node, and so makes way for bound ranks */
};

/* Without Core objects, each CPU is a core. */
struct bm_core {
    int first_cpu; /* logical */
    int cpu_count;
    int pool_count; /* bound pools with a CPU here */
    int rank_count; /* and their ranks */
    bool is_usable;
    bool is_used;  /* by any rank */
    bool is_spare; /* idle, and as fast as a core that is used */
};

struct bm_cpu_use {
    bool is_usable; /* the job may run on it */
    int pool_count; /* bound pools that have it */
};

struct bm_survey {
    const struct bm_placement *job;
    const bindmap_machine_t *machine;
    int node;
    int rank_count;
    int *ranks;   /* by local rank: its number in the map */
    int *pool_of; /* likewise: a position in pools */
    int pool_count;
    struct bm_pool *pools;
    int core_count;
    struct bm_core *cores;
    struct bm_cpu_use *cpus; /* in logical order */
    int usable_cpus;
    int usable_cores;
    int used_cores;
    int spare_cores;
};

/* Free the survey also after a failure. */
bindmap_status_t bm_survey_make(const struct bm_placement *job, int node, struct bm_survey *survey);
void bm_survey_free(struct bm_survey *survey);

static inline const struct bm_pool *bm_survey_pool(const struct bm_survey *survey, int local)
{
    return &survey->pools[survey->pool_of[local]];
}

static inline const struct bm_rank_uses *bm_survey_uses(const struct bm_survey *survey, int local)
{
    return &survey->job->ranks[survey->ranks[local]];
}

/* The object at level that holds a rank, BINDMAP_SPANS or BINDMAP_ABSENT. */
static inline int bm_survey_cell(const struct bm_survey *survey, int local, bindmap_level_t level)
{
    return bm_map_row(survey->job->map, survey->ranks[local])->index[level];
}

/* At least 1. */
static inline int bm_survey_threads(const struct bm_survey *survey, int local)
{
    int threads = bm_survey_uses(survey, local)->threads;
    return threads ? threads : 1;
}

static inline bool bm_pool_has(const struct bm_survey *survey, const struct bm_pool *pool, int cpu)
{
    return bm_mask_has(pool->mask, survey->machine->mask_words, survey->machine->cpu[cpu].os);
}

/* How many CPUs of core are in pool. */
int bm_pool_cpus_on(const struct bm_survey *survey, const struct bm_pool *pool,
                    const struct bm_core *core);

/* The object at level that holds core, or BINDMAP_ABSENT. */
static inline int bm_core_index(const struct bm_survey *survey, const struct bm_core *core,
                                bindmap_level_t level)
{
    return survey->machine->cpu[core->first_cpu].index[level];
}

/* Kinds that differ only in their top frequency have one type. */
static inline bindmap_core_type_t bm_core_type(const struct bm_survey *survey,
                                               const struct bm_core *core)
{
    const bindmap_machine_t *machine = survey->machine;
    return (bindmap_core_type_t) machine->kind[machine->cpu[core->first_cpu].kind].core_type;
}

#endif
