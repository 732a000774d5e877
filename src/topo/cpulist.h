/* CPU lists as users write them: "0-3,8" is one mask, and "0-3:4-7" is one mask for each rank. */
#ifndef BM_TOPO_CPULIST_H
#define BM_TOPO_CPULIST_H

#include "topo/mask.h"

#define BM_MAX_NODE_RANKS 65536

struct bm_masks {
    int count;
    hwloc_bitmap_t *mask;
};

/* Parse one CPU list, or several that are separated by ':'. White space around numbers is allowed.
 * Both functions fail with BINDMAP_ERR_INPUT. The error message quotes the text, and the caller
 * adds where the text came from. */
bindmap_status_t bm_cpulist_parse(const char *text, hwloc_bitmap_t bitmap);
bindmap_status_t bm_masks_parse(const char *text, struct bm_masks *masks);

/* Allocate count empty masks. */
bindmap_status_t bm_masks_alloc(int count, struct bm_masks *masks);
void bm_masks_free(struct bm_masks *masks);

#endif
