/* Move ranks to CPUs near their GPUs. near_gpus.c describes the method. */
#ifndef BM_PLACE_NEAR_GPUS_H
#define BM_PLACE_NEAR_GPUS_H

#include "place/device/assign.h"
#include "place/groups.h"

/* masks are the result of request, and devices the GPUs that were assigned for those masks. Replace
 * masks if others leave fewer ranks far from their GPUs, and set *has_moved to whether they
 * changed. With are_gpus_chosen each rank must keep its GPU; otherwise any rank can have any
 * GPU. */
bindmap_status_t bm_move_near_gpus(struct bm_groups_request request,
                                   const struct bm_rank_devices *devices, bool are_gpus_chosen,
                                   struct bm_masks *masks, bool *has_moved);

#endif
