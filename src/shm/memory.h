/* Checks that large segments fit in memory, and places their pages in NUMA nodes. */
#ifndef BM_SHM_MEMORY_H
#define BM_SHM_MEMORY_H

#include "topo/machine.h"

struct bm_free_memory {
    uint64_t bytes;
    bool is_limited; /* a cgroup's limit decides bytes, and not the machine's memory */
};

/* Return how much memory this process can take before the kernel kills something. File caches count
 * as free, and swap does not. /proc and /sys are read under the directory root, which is "" except
 * in tests. */
struct bm_free_memory bm_memory_available(const char *root);

/* Fail with BINDMAP_ERR_MEMORY unless count segments of size bytes fit in memory and in the
 * directory of segments, with a little to spare for the MPI's own. */
bindmap_status_t bm_memory_check(size_t size, int count);

/* Ask the kernel to allocate the pages of a shared mapping in the NUMA node of the object index at
 * level, or to interleave them if the object has several. If those nodes are full or forbidden, the
 * pages go elsewhere. */
void bm_memory_place(void *base, size_t size, const bindmap_machine_t *machine,
                     bindmap_level_t level, int index);

/* Ask the kernel to allocate each page of a shared mapping in the NUMA node of the process that
 * touches it first, and to leave it there. Its automatic NUMA balancing would otherwise move pages
 * to their readers. */
void bm_memory_keep_local(void *base, size_t size);

#endif
