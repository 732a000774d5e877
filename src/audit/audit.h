/* A placement is a map and what each rank uses besides its CPUs. An audit adds the findings. */
#ifndef BM_AUDIT_AUDIT_H
#define BM_AUDIT_AUDIT_H

#include <stdlib.h>

#include "audit/finding.h"
#include "place/device/assign.h"

struct bm_gpu_use {
    int32_t device; /* a position among the devices of the rank's machine */
    int32_t number; /* the one that the rank's runtime uses, or -1 */
    char uuid[64];  /* empty if unknown */
};

/* What a rank has as text. */
enum bm_resource_text {
    BM_TEXT_PLACES,    /* OMP_PLACES */
    BM_TEXT_PROC_BIND, /* OMP_PROC_BIND */
    BM_TEXT_MEMORY,    /* its policy, as in place/memory.h */
    BM_TEXT_WITHIN,    /* the node's CPUs that the job keeps to, if not all that are allowed */
    BM_TEXT_MIG,       /* the UUID of its MIG instance */
    BM_TEXTS
};

struct bm_rank_resources {
    int threads; /* 0 if not given */
    int granted; /* how many CPUs of the node a scheduler gave the job; 0 if not known */
    int nic;     /* a position among the devices, or -1 */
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
    struct bm_rank_resources *ranks;
    /* Only for a document without machines: its cells, by rank. The map then has bare CPUs. */
    struct bm_row *stated_rows;
    struct bm_findings findings;
    int alike_count;
    struct bm_alike_nodes *alike; /* in order of their first node */
};

static inline const struct bm_row *bm_placement_row(const struct bm_placement *job, int rank)
{
    return job->stated_rows ? &job->stated_rows[rank] : bm_map_row(job->map, rank);
}

/* Run every check on one node of each set of alike ones, and fill in the findings. */
bindmap_status_t bm_audit(struct bm_placement *placement);

#endif
