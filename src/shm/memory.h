/* The memory behind large segments: how much there is, and where its pages lie. */
#ifndef BM_SHM_MEMORY_H
#define BM_SHM_MEMORY_H

#include "topo/machine.h"

struct bm_free_memory {
    uint64_t bytes;
    bool is_limited; /* by a cgroup, and not by the machine */
};

/* What this process can take before the kernel kills something, by the files under root, which is
 * "" for this machine's. File caches count as free; swap does not. */
struct bm_free_memory bm_memory_available(const char *root);

/* Fail with BINDMAP_ERR_MEMORY unless count segments of size bytes fit in memory and in the
 * directory of segments, with a little to spare for the MPI's own. */
bindmap_status_t bm_memory_check(size_t size, int count);

/* Have the pages of a shared mapping made in the NUMA node of object index at level, or interleaved
 * over its several. Where that is full or forbidden, they lie elsewhere. */
void bm_memory_place(void *base, size_t size, const bindmap_machine_t *machine,
                     bindmap_level_t level, int index);

#endif
