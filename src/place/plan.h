/* CPUs for ranks that all ask for the same. Pure. */
#ifndef BM_PLACE_PLAN_H
#define BM_PLACE_PLAN_H

#include "topo/cpulist.h"
#include "topo/machine.h"

enum bm_smt {
    BM_SMT_UNSTATED, /* whole cores, with a thread on each */
    BM_SMT_OFF,      /* one hardware thread of each core */
    BM_SMT_ON        /* whole cores, with a thread on each hardware thread */
};

struct bm_plan_request {
    int ranks;
    int threads;                   /* of each rank; 0 shares out all the cores */
    bindmap_core_type_t core_type; /* BINDMAP_CORE_UNKNOWN for any */
    hwloc_const_bitmap_t within;   /* the CPUs to use; NULL for the machine's allowed ones */
    enum bm_smt smt;
    bool packs; /* give hardware threads, and no more than asked, so that other ranks can have the
                   rest */
};

/* One mask for each rank; free them with bm_masks_free. A request that cannot fit gives
 * BINDMAP_ERR_NO_FIT, with a line that says what would. */
bindmap_status_t bm_plan(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                         struct bm_masks *masks);

/* How many such ranks fit, in whole cores or else in hardware threads; -1 if memory ran out. */
int bm_plan_capacity(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                     bool counts_cores);

#endif
