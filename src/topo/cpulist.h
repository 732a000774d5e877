/* CPU lists as users write them: "0-3,8" for one mask, "0-3:4-7" for one mask a rank. */
#ifndef BM_TOPO_CPULIST_H
#define BM_TOPO_CPULIST_H

#include "topo/mask.h"

#define BM_MAX_NODE_RANKS 65536

struct bm_masks {
    int count;
    hwloc_bitmap_t *mask;
};

/* Both allow white space around numbers and fail with BINDMAP_ERR_INPUT. The line of the error
 * quotes the text; the caller adds where it came from. */
bindmap_status_t bm_cpulist_parse(const char *text, hwloc_bitmap_t bitmap);
bindmap_status_t bm_masks_parse(const char *text, struct bm_masks *masks);

/* count empty masks. */
bindmap_status_t bm_masks_alloc(int count, struct bm_masks *masks);
void bm_masks_free(struct bm_masks *masks);

#endif
