/* Choose CPUs for ranks that differ in what they ask for, in the CPUs that they are allowed, or in
 * the GPU that they should be near. groups.c describes the method. */
#ifndef BM_PLACE_GROUPS_H
#define BM_PLACE_GROUPS_H

#include "place/rank_request.h"

struct bm_groups_request {
    const struct bm_node_requests *requests;
    const int *order; /* the ranks, in the order in which they take CPUs */
    hwloc_const_bitmap_t job_cpus;
    const int *gpu_of; /* by rank: the GPU to be near if there is room, or -1; can be NULL */
    bool packs;        /* as in struct bm_plan_request */
    bool ignores_omp;  /* take thread counts only from --threads, not from variables */
};

/* Return the number of threads that rank needs CPUs for, or 0 if it takes a share of all cores. */
static inline int bm_groups_threads(const struct bm_groups_request *request, int rank)
{
    const struct bm_rank_request *rank_request = bm_rank_request(request->requests, rank);
    return request->ignores_omp && !rank_request->has_threads_option ? 0 : rank_request->threads;
}

/* Whether two ranks ask for the same and are allowed the same CPUs, so that they could swap
 * masks. */
bool bm_groups_are_alike(const struct bm_groups_request *request, int rank, int other);

/* Make one mask for each rank. Free the masks with bm_masks_free, also after a failure. */
bindmap_status_t bm_groups_plan(const struct bm_groups_request *request, struct bm_masks *masks);

/* Replace masks by a plan with whole cores if possible, and otherwise by one that packs the ranks
 * onto hardware threads. Sets request->packs to which it was. */
bindmap_status_t bm_groups_fit(struct bm_groups_request *request, struct bm_masks *masks);

#endif
