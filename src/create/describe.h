/* Maps of jobs that are described rather than running: pretend jobs, plans and saved reports. */
#ifndef BM_CREATE_DESCRIBE_H
#define BM_CREATE_DESCRIBE_H

#include "map/map.h"
#include "topo/cpulist.h"

struct bm_described_node {
    const char *name;
    const bindmap_machine_t *machine; /* copied into the map */
    uint32_t flags;                   /* BM_BIND_MAP_ flags */
    int rank_count;
    const int *ranks;                     /* ascending; NULL to continue from the previous node */
    const hwloc_bitmap_t *masks;          /* by local rank */
    const hwloc_bitmap_t *launcher_masks; /* by local rank; the array or an entry can be NULL */
};

/* Create a map of count nodes, which must be in order of their lowest rank. The caller is rank 0 of
 * the map. Fails with BINDMAP_ERR_INPUT if a mask is empty, if a mask has a CPU that the machine
 * lacks, or if a rank is missing or listed twice. */
bindmap_status_t bm_map_describe(const struct bm_described_node *nodes, int count, bindmap_t **map);

/* Create a map of one node called name, from a result of bm_discover. The map keeps a copy of the
 * device labels. */
bindmap_status_t bm_map_describe_one(const char *name, const bindmap_machine_t *discovery,
                                     const struct bm_masks *masks, uint32_t flags, bindmap_t **map);

/* Fail with BINDMAP_ERR_INPUT if mask is empty or has a CPU that machine lacks. The message names
 * rank: "rank 2 asks for CPU 96, but this machine has CPUs 0-95". */
bindmap_status_t bm_mask_check(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask,
                               int rank);

#endif
