/* Places for the threads of one rank. */
#ifndef BM_PLACE_PLACES_H
#define BM_PLACE_PLACES_H

#include "topo/cpulist.h"
#include "topo/machine.h"

#define BM_MAX_THREADS 65536

struct bm_places_request {
    int threads;           /* 0 for one on each object of level */
    bindmap_level_t level; /* of a place; a CPU that lacks the level stands for its core */
    bool is_spread;
    int kind; /* of CPU, or -1 for any */
};

/* One mask for each thread, inside a mask of the machine's width. Free them with bm_masks_free.
 * Fails with BINDMAP_ERR_NO_FIT if the mask has no CPU of the kind. */
bindmap_status_t bm_places_make(const bindmap_machine_t *machine, const uint64_t *mask,
                                const struct bm_places_request *request, struct bm_masks *places);

/* The places that a plan gives a rank: its cores, or its hardware threads if the cores are too
 * few. threads can be 0, for one on each core. */
bindmap_status_t bm_places_default(const bindmap_machine_t *machine, const uint64_t *mask,
                                   int threads, struct bm_masks *places);

/* The threads that OMP_NUM_THREADS asks for, or 0. */
int bm_default_threads(void);

/* The value of OMP_PLACES, such as "{0,8},{1,9}", or NULL if memory ran out. The caller frees it.
 */
char *bm_places_format(const struct bm_masks *places);

#endif
