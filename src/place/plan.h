/* Choose CPUs for ranks that all ask for the same. */
#ifndef BM_PLACE_PLAN_H
#define BM_PLACE_PLAN_H

#include "topo/cpulist.h"
#include "topo/machine.h"

/* How ranks use the hardware threads of a core: the value of --smt. */
enum bm_smt {
    BM_SMT_UNSTATED, /* whole cores, with a thread on each */
    BM_SMT_OFF,      /* one hardware thread of each core */
    BM_SMT_ON        /* whole cores, with a thread on each hardware thread */
};

struct bm_plan_request {
    int ranks;
    int threads;                   /* of each rank; with 0, the ranks divide all cores among them */
    bindmap_core_type_t core_type; /* BINDMAP_CORE_UNKNOWN for any */
    hwloc_const_bitmap_t within;   /* the CPUs to use; NULL for the machine's allowed ones */
    enum bm_smt smt;
    /* Give each rank one hardware thread per thread instead of whole cores, which leaves more for
     * other ranks. */
    bool packs;
};

/* Make one mask for each rank. Free the masks with bm_masks_free. A request that cannot fit fails
 * with BINDMAP_ERR_NO_FIT, and a message that says what would fit. */
bindmap_status_t bm_plan(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                         struct bm_masks *masks);

/* Return how many ranks like those of request fit: in whole cores with counts_cores, and otherwise
 * in hardware threads. Returns -1 if memory ran out. */
int bm_plan_capacity(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                     bool counts_cores);

#endif
