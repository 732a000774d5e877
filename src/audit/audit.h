/* The input of an audit, which is a placement: a map, and the threads, devices and memory policy of
 * each rank. The audit adds findings to it. */
#ifndef BM_AUDIT_AUDIT_H
#define BM_AUDIT_AUDIT_H

#include <stdlib.h>

#include "audit/finding.h"
#include "place/device/assign.h"
#include "topo/quota.h"

struct bm_gpu_use {
    int32_t device; /* a position among the devices of the rank's machine */
    int32_t number; /* its device number in the rank's GPU runtime, or -1 if unknown */
    char uuid[64];  /* empty if unknown */
};

/* The settings of a rank that are kept as text. */
enum bm_resource_text {
    BM_TEXT_PLACES,           /* OMP_PLACES */
    BM_TEXT_PROC_BIND,        /* OMP_PROC_BIND */
    BM_TEXT_MEMORY,           /* its memory policy, as in place/memory.h */
    BM_TEXT_WITHIN,           /* the job's CPUs on the node, if it does not have all allowed ones */
    BM_TEXT_MIG,              /* the UUID of its MIG instance */
    BM_TEXT_THREAD_VARIABLES, /* as from bm_thread_variables_list */
    BM_TEXT_CLAIMED,          /* the CPUs of its mask that another placed job has claimed */
    BM_TEXT_LENDS,            /* any text, if it runs with --lend */
    BM_TEXTS
};

/* What one rank uses besides the CPUs in its mask. */
struct bm_rank_resources {
    int threads;           /* 0 if not given */
    int granted;           /* how many CPUs of the node a scheduler gave the job; 0 if not known */
    struct bm_quota quota; /* its field cgroup is the lowest local rank under the same quota */
    int nic;               /* a position among the devices, or -1 */
    int gpu_count;
    struct bm_gpu_use *gpus;
    int usable_gpus;       /* how many the job can have on the node; 0 for all */
    char *texts[BM_TEXTS]; /* NULL where there is none */
};

static inline void bm_rank_resources_free(const struct bm_rank_resources *resources)
{
    free(resources->gpus);
    for (int i = 0; i < BM_TEXTS; i++)
        free(resources->texts[i]);
}

/* Nodes that look the same in every way but their names and rank numbers. */
struct bm_alike_nodes {
    int node_count;
    int *nodes; /* ascending */
};

struct bm_placement {
    const bindmap_t *map;
    enum bm_syntax launcher;
    struct bm_rank_resources *ranks; /* by rank */
    /* NULL, except for a saved report that does not describe its machines. This then holds, by
     * rank, the objects that the report states, and the map's machines have only CPUs, with no
     * levels. */
    struct bm_row *stated_rows;
    struct bm_findings findings;
    int alike_count;
    struct bm_alike_nodes *alike; /* in order of their first node */
};

static inline const struct bm_row *bm_placement_row(const struct bm_placement *job, int rank)
{
    return job->stated_rows ? &job->stated_rows[rank] : bm_map_row(job->map, rank);
}

/* Run every check, and fill in placement->findings. The sets of alike nodes must be filled in. */
bindmap_status_t bm_audit(struct bm_placement *placement);

/* Sort the ranks of each finding, and fill in the counts. Call this after changing a finding. */
bindmap_status_t bm_audit_count(struct bm_placement *placement);

#endif
