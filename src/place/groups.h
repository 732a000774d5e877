/* CPUs for ranks that differ in what they ask for, can reach or must be beside. Pure. */
#ifndef BM_PLACE_GROUPS_H
#define BM_PLACE_GROUPS_H

#include "place/rank_request.h"

struct bm_groups_request {
    const struct bm_node_requests *requests;
    const int *order; /* the ranks, in the order in which they take CPUs */
    hwloc_const_bitmap_t job_cpus;
    const int *gpu_of; /* by rank: the GPU to be beside if there is room, or -1; can be NULL */
    bool packs;        /* as in struct bm_plan_request */
    bool ignores_omp;  /* only --threads counts */
};

/* The threads that rank gets CPUs for; 0 for a share of all. */
static inline int bm_groups_threads(const struct bm_groups_request *request, int rank)
{
    const struct bm_rank_request *rank_request = bm_rank_request(request->requests, rank);
    return request->ignores_omp && !rank_request->are_threads_binding ? 0 : rank_request->threads;
}

/* Whether two ranks could swap their CPUs. */
bool bm_groups_are_alike(const struct bm_groups_request *request, int rank, int other);

/* One mask for each rank; free them with bm_masks_free, also after a failure. */
bindmap_status_t bm_groups_plan(const struct bm_groups_request *request, struct bm_masks *masks);

#endif
