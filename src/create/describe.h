/* Maps of jobs that are described rather than running: pretend ones, plans and saved reports. */
#ifndef BM_CREATE_DESCRIBE_H
#define BM_CREATE_DESCRIBE_H

#include "map/map.h"
#include "topo/cpulist.h"

struct bm_described_node {
    const char *name;
    const bindmap_machine_t *machine; /* copied into the map */
    uint32_t flags;                   /* BM_BIND_MAP_ */
    int rank_count;
    const int *ranks;                     /* ascending; NULL for those after the node before */
    const hwloc_bitmap_t *masks;          /* by local rank */
    const hwloc_bitmap_t *launcher_masks; /* likewise; NULL, or NULL entries, for no claim */
};

/* Map count nodes, given in order of their lowest rank; the caller is rank 0. Fails with
 * BINDMAP_ERR_INPUT for an empty mask, a CPU that the machine lacks ("rank 2 asks for CPU 96, but
 * this machine has CPUs 0-95"), or ranks that are not each there once. */
bindmap_status_t bm_map_describe(const struct bm_described_node *nodes, int count, bindmap_t **map);

/* Map one node called name, from a result of bm_discover, whose labels the map keeps. */
bindmap_status_t bm_map_describe_one(const char *name, const bindmap_machine_t *discovery,
                                     const struct bm_masks *masks, uint32_t flags, bindmap_t **map);

/* Fail as above unless machine has every CPU of mask. */
bindmap_status_t bm_mask_check(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask,
                               int rank);

#endif
