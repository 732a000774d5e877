/* How the ranks of one node use its cores. The checks and the command's drawings work from this. */
#ifndef BM_AUDIT_NODE_USAGE_H
#define BM_AUDIT_NODE_USAGE_H

#include "audit/audit.h"

/* A group: the ranks of a node that have the same mask, and so share its CPUs. */
struct bm_mask_group {
    const uint64_t *mask;
    int first_rank; /* its lowest local rank */
    int rank_count;
    int threads; /* of all its ranks, at least one each */
    int cpu_count;
    int core_count;
    bool is_unbound; /* it may run anywhere, so the kernel can move it away from bound ranks */
};

/* On a machine without Core objects, each CPU counts as a core. */
struct bm_core {
    int first_cpu; /* a position in logical order */
    int cpu_count;
    int group_count; /* the bound groups that have a CPU of this core */
    int rank_count;  /* the ranks of those groups */
    bool is_usable;  /* the job may run on one of its CPUs */
    bool is_used;    /* by any rank */
    bool is_spare;   /* usable and idle; an efficiency core is spare only if the job uses some */
};

struct bm_cpu_use {
    bool is_usable;  /* the job may run on it */
    int group_count; /* the bound groups that have it */
};

struct bm_node_usage {
    const struct bm_placement *job;
    const bindmap_machine_t *machine;
    int node;
    int rank_count;
    int *ranks;    /* by local rank: its rank in the map */
    int *group_of; /* by local rank: its position in groups */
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

/* Work out the usage of one node of job. Free it also after a failure. */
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

/* Return a rank's number of threads, or 1 if it states none. */
static inline int bm_usage_threads(const struct bm_node_usage *usage, int local)
{
    const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
    /* A rank that lends has more threads than cores on purpose. */
    return resources->threads && !resources->texts[BM_TEXT_LENDS] ? resources->threads : 1;
}

/* Whether the group's mask has the CPU at position cpu in logical order. */
static inline bool bm_mask_group_has(const struct bm_node_usage *usage,
                                     const struct bm_mask_group *group, int cpu)
{
    return bm_mask_has(group->mask, usage->machine->mask_words, usage->machine->cpu[cpu].os);
}

/* Count the CPUs of core that are in the group's mask. */
int bm_mask_group_cpus_on(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                          const struct bm_core *core);

/* The object at level that holds core, or BINDMAP_ABSENT. */
static inline int bm_core_index(const struct bm_node_usage *usage, const struct bm_core *core,
                                bindmap_level_t level)
{
    return usage->machine->cpu[core->first_cpu].index[level];
}

/* Return whether core is a performance or an efficiency core. CPU kinds that differ only in their
 * top frequency have the same type. */
static inline bindmap_core_type_t bm_core_type(const struct bm_node_usage *usage,
                                               const struct bm_core *core)
{
    const bindmap_machine_t *machine = usage->machine;
    return (bindmap_core_type_t) machine->kind[machine->cpu[core->first_cpu].kind].core_type;
}

#endif
