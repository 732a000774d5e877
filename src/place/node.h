/* The one path from what the ranks of a node ask for to its plan, for `plan` and `run --place`.
 * Each rank writes a card, and whoever holds all the cards works out the same plan. */
#ifndef BM_PLACE_NODE_H
#define BM_PLACE_NODE_H

#include "place/device/assign.h"
#include "place/places.h"
#include "place/rank_request.h"
#include "util/error.h"

/* The caller sets cards and is_lenient, and zeroes the rest. */
struct bm_node_plan {
    struct bm_node_requests requests; /* freed with the plan, as is their machine */
    bool is_lenient;                  /* too high an OMP_NUM_THREADS is only a warning */
    char *within; /* a list of the job's CPUs, if they are not all that are allowed */
    struct bm_masks masks;
    bindmap_t *map;
    struct bm_rank_devices *devices;
    char warning[BM_ERROR_SIZE];
};

/* From all the cards to masks, a map of a node called name, and devices. */
bindmap_status_t bm_node_plan_make(struct bm_node_plan *plan, const char *name);

/* The places of a rank's threads. Free them with bm_masks_free. */
bindmap_status_t bm_node_plan_places(const struct bm_node_plan *plan, int rank,
                                     struct bm_masks *places);

/* The MIG instance of rank, whose list must be this process's. False if it has none. */
bool bm_node_plan_mig(const struct bm_node_plan *plan, int rank, char uuid[64]);

/* Make this process rank: bind it, and set its variables. */
bindmap_status_t bm_node_plan_apply(struct bm_node_plan *plan, int rank, bool exports_nic);

void bm_node_plan_free(struct bm_node_plan *plan);

#endif
