/* CPU masks in their three forms: cpu_set_t, hwloc bitmaps, and the 64-bit words of our tables.
 * All use OS numbers. */
#ifndef BM_TOPO_MASK_H
#define BM_TOPO_MASK_H

#include <hwloc.h>
#include <stdbool.h>

#include "bindmap.h"

/* One more than the highest CPU number that is handled. */
#define BM_MAX_CPUS 65536

static inline bool bm_mask_has(const uint64_t *mask, int words, int cpu)
{
    return cpu / 64 < words && (mask[cpu / 64] >> (cpu % 64) & 1);
}

/* Bits past the last word are dropped. */
void bm_mask_from_bitmap(uint64_t *mask, int words, hwloc_const_bitmap_t bitmap);

/* These return 0, or -1 if memory ran out. */
int bm_mask_to_bitmap(const uint64_t *mask, int words, hwloc_bitmap_t bitmap);
int bm_cpuset_to_bitmap(const cpu_set_t *set, size_t size, hwloc_bitmap_t bitmap);

/* A set just large enough for bitmap, or NULL if memory ran out. Free it with CPU_FREE. */
cpu_set_t *bm_cpuset_from_bitmap(hwloc_const_bitmap_t bitmap, size_t *size);

/* The kernel's mask of the calling thread, however wide it is. */
bindmap_status_t bm_thread_mask_get(hwloc_bitmap_t bitmap);
bindmap_status_t bm_thread_mask_set(hwloc_const_bitmap_t bitmap);

/* The rank's mask: the calling thread's, or the union of the places of an OpenMP runtime that
 * has pinned the thread. */
bindmap_status_t bm_rank_mask_get(hwloc_bitmap_t bitmap);

#endif
