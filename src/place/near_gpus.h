/* Moving ranks to their GPUs. Pure. */
#ifndef BM_PLACE_NEAR_GPUS_H
#define BM_PLACE_NEAR_GPUS_H

#include "place/device/assign.h"
#include "place/groups.h"

/* masks are the plan for request, and devices its GPUs. Replace the masks if other ones leave fewer
 * ranks far from their GPUs, and say so in *has_moved. With is_chosen the GPUs were chosen for the
 * ranks; otherwise any rank can have any GPU. */
bindmap_status_t bm_move_near_gpus(struct bm_groups_request request,
                                   const struct bm_rank_devices *devices, bool are_gpus_chosen,
                                   struct bm_masks *masks, bool *has_moved);

#endif
