/* Choose a place, in OpenMP's sense of a set of CPUs, for each thread of one rank. */
#ifndef BM_PLACE_THREAD_PLACES_H
#define BM_PLACE_THREAD_PLACES_H

#include "place/thread/counts.h"
#include "topo/cpulist.h"
#include "topo/machine.h"

struct bm_places_request {
    int threads;           /* 0 for one on each object of level */
    bindmap_level_t level; /* of one place; where the machine lacks the level, a core is used */
    bool is_spread;        /* use objects at even steps, instead of the first ones */
    int kind;              /* of CPU, or -1 for any */
};

/* Make one place for each thread inside mask, which has machine->mask_words words. Free the places
 * with bm_masks_free. Fails with BINDMAP_ERR_NO_FIT if mask has no CPU of the requested kind. */
bindmap_status_t bm_places_make(const bindmap_machine_t *machine, const uint64_t *mask,
                                const struct bm_places_request *request, struct bm_masks *places);

/* Make the places that a plan gives a rank: a core for each thread, or a hardware thread if the
 * cores are too few. With threads 0, there is one thread on each core. */
bindmap_status_t bm_places_default(const bindmap_machine_t *machine, const uint64_t *mask,
                                   int threads, struct bm_masks *places);

/* Return places as a value for OMP_PLACES, such as "{0,8},{1,9}", or NULL if memory ran out. The
 * caller frees it. */
char *bm_places_format(const struct bm_masks *places);

#endif
