/* CPU masks in their three forms: cpu_set_t, hwloc bitmaps, and the arrays of 64-bit words in our
 * tables. All three use the OS numbers of CPUs. */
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

/* Copy bitmap into an array of 64-bit words; words is its length. CPUs that do not fit are
 * dropped. */
void bm_mask_from_bitmap(uint64_t *mask, int words, hwloc_const_bitmap_t bitmap);

/* These return 0, or -1 if memory ran out. */
int bm_mask_to_bitmap(const uint64_t *mask, int words, hwloc_bitmap_t bitmap);
int bm_cpuset_to_bitmap(const cpu_set_t *set, size_t size, hwloc_bitmap_t bitmap);

/* Return a copy of bitmap as a cpu_set_t that is just large enough, and set *size to its bytes.
 * Returns NULL if memory ran out. The caller frees the set with CPU_FREE. */
cpu_set_t *bm_cpuset_from_bitmap(hwloc_const_bitmap_t bitmap, size_t *size);

/* Get or set the affinity mask of the calling thread. These also work beyond CPU_SETSIZE CPUs. */
bindmap_status_t bm_thread_mask_get(hwloc_bitmap_t bitmap);
bindmap_status_t bm_thread_mask_set(hwloc_const_bitmap_t bitmap);

/* Get the mask of this rank. That is the calling thread's mask, unless an OpenMP runtime has bound
 * the thread to one of its places. Then it is the union of all the places. */
bindmap_status_t bm_rank_mask_get(hwloc_bitmap_t bitmap);

#endif
