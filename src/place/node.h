/* The plan of one node: each rank's CPUs, GPUs, NIC and thread places. `plan` and `run --place`
 * both use it. The plan depends only on the ranks' requests, so every process that holds all the
 * requests works out the same one. */
#ifndef BM_PLACE_NODE_H
#define BM_PLACE_NODE_H

#include "place/device/assign.h"
#include "place/rank_request.h"
#include "place/thread/places.h"
#include "util/error.h"

/* The caller sets requests and is_lenient, and zeroes the other fields. */
struct bm_node_plan {
    struct bm_node_requests requests; /* freed with the plan, as are their machine and claims */
    bool is_lenient;                  /* too high an OMP_NUM_THREADS is only a warning */
    char *within; /* the job's CPUs as a list such as "0-7"; NULL if it has all allowed CPUs */
    struct bm_masks masks;
    int cpus_lost; /* how many more CPUs the ranks would have without other jobs */
    bindmap_t *map;
    struct bm_rank_devices *devices;
    char warning[BM_ERROR_SIZE];
};

/* Fill in the plan's masks, devices and map from its requests. name is the node's name in the
 * map. */
bindmap_status_t bm_node_plan_make(struct bm_node_plan *plan, const char *name);

/* Set *count to the number of threads of rank, and make a place for each. There are no places if a
 * CPU quota leaves the rank fewer threads than cores. Free the places with bm_masks_free. */
bindmap_status_t bm_node_plan_threads(const struct bm_node_plan *plan, int rank, int *count,
                                      struct bm_masks *places);

/* Write the UUID of the MIG instance of rank, or return false if it has none. The instances are
 * read from this process's CUDA_VISIBLE_DEVICES, so rank must have the same list. */
bool bm_node_plan_mig(const struct bm_node_plan *plan, int rank, char uuid[64]);

/* Bind this process as the plan says for rank, and set its memory policy and its variables. options
 * are those from which its request was made. */
bindmap_status_t bm_node_plan_apply(const struct bm_node_plan *plan, int rank,
                                    const struct bm_place_options *options);

void bm_node_plan_free(struct bm_node_plan *plan);

#endif
