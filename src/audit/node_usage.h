/* How the ranks of one node use its cores: the facts that the checks and the drawings work from. */
#ifndef BM_AUDIT_NODE_USAGE_H
#define BM_AUDIT_NODE_USAGE_H

#include "audit/audit.h"

/* The ranks with one mask. The kernel shares its CPUs out among them. */
struct bm_mask_group {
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
    int group_count; /* bound pools with a CPU here */
    int rank_count;  /* and their ranks */
    bool is_usable;
    bool is_used;  /* by any rank */
    bool is_spare; /* idle, and as fast as a core that is used */
};

struct bm_cpu_use {
    bool is_usable;  /* the job may run on it */
    int group_count; /* bound pools that have it */
};

struct bm_node_usage {
    const struct bm_placement *job;
    const bindmap_machine_t *machine;
    int node;
    int rank_count;
    int *ranks;    /* by local rank: its number in the map */
    int *group_of; /* likewise: a position in pools */
    int group_count;
    struct bm_mask_group *groups;
    int core_count;
    struct bm_core *cores;
    struct bm_cpu_use *cpus; /* in logical order */
    int usable_cpus;
    int usable_cores;
    int used_cores;
    int spare_cores;
};

/* Free the survey also after a failure. */
bindmap_status_t bm_node_usage_make(const struct bm_placement *job, int node,
                                    struct bm_node_usage *usage);
void bm_node_usage_free(struct bm_node_usage *usage);

static inline const struct bm_mask_group *bm_usage_group(const struct bm_node_usage *usage,
                                                         int local)
{
    return &usage->groups[usage->group_of[local]];
}

static inline const struct bm_rank_resources *bm_usage_resources(const struct bm_node_usage *usage,
                                                                 int local)
{
    return &usage->job->ranks[usage->ranks[local]];
}

/* The object at level that holds a rank, BINDMAP_SPANS or BINDMAP_ABSENT. */
static inline int bm_usage_index(const struct bm_node_usage *usage, int local,
                                 bindmap_level_t level)
{
    return bm_map_row(usage->job->map, usage->ranks[local])->index[level];
}

/* At least 1. */
static inline int bm_usage_threads(const struct bm_node_usage *usage, int local)
{
    int threads = bm_usage_resources(usage, local)->threads;
    return threads ? threads : 1;
}

static inline bool bm_mask_group_has(const struct bm_node_usage *usage,
                                     const struct bm_mask_group *group, int cpu)
{
    return bm_mask_has(group->mask, usage->machine->mask_words, usage->machine->cpu[cpu].os);
}

/* How many CPUs of core are in pool. */
int bm_mask_group_cpus_on(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                          const struct bm_core *core);

/* The object at level that holds core, or BINDMAP_ABSENT. */
static inline int bm_core_index(const struct bm_node_usage *usage, const struct bm_core *core,
                                bindmap_level_t level)
{
    return usage->machine->cpu[core->first_cpu].index[level];
}

/* Kinds that differ only in their top frequency have one type. */
static inline bindmap_core_type_t bm_core_type(const struct bm_node_usage *usage,
                                               const struct bm_core *core)
{
    const bindmap_machine_t *machine = usage->machine;
    return (bindmap_core_type_t) machine->kind[machine->cpu[core->first_cpu].kind].core_type;
}

#endif
