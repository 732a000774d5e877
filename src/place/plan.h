/* CPUs for the ranks of one node. Pure. For the GPUs, NICs and thread places of a plan, describe
 * a map with its masks and call bm_devices_assign and bm_places_default. */
#ifndef BM_PLACE_PLAN_H
#define BM_PLACE_PLAN_H

#include "topo/cpulist.h"
#include "topo/machine.h"

struct bm_plan_request {
    int ranks;
    int threads;                   /* of each rank; 0 shares out all the cores */
    bindmap_core_type_t core_type; /* BINDMAP_CORE_UNKNOWN for any */
    hwloc_const_bitmap_t within;   /* the CPUs to use; NULL for the machine's allowed ones */
};

/* One mask for each rank; free them with bm_masks_free. A request that cannot fit gives
 * BINDMAP_ERR_NO_FIT, with a line that says what would. */
bindmap_status_t bm_plan(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                         struct bm_masks *masks);

#endif
