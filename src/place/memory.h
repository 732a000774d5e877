/* The memory policies of --memory. As text, a policy is a mode and the OS numbers of its NUMA
 * nodes, such as "bind:0-1". */
#ifndef BM_PLACE_MEMORY_H
#define BM_PLACE_MEMORY_H

#include "topo/cpulist.h"
#include "topo/machine.h"

#define BM_MEMORY_TEXT_SIZE 256

enum bm_memory_policy {
    BM_MEMORY_UNSTATED,
    BM_MEMORY_LOCAL,
    BM_MEMORY_BIND,
    BM_MEMORY_INTERLEAVE,
    BM_MEMORY_BANDWIDTH
};

/* Set nodes to the NUMA nodes that policy uses for rank. masks are those of all ranks of its node.
 * The result is empty for a local or unstated policy. */
bindmap_status_t bm_memory_nodes(const bindmap_machine_t *machine, const struct bm_masks *masks,
                                 int rank, enum bm_memory_policy policy, hwloc_bitmap_t nodes);

/* Set the policy of the calling thread, which the threads and programs that it starts inherit.
 * BM_MEMORY_UNSTATED keeps a policy that is already set, and otherwise means local. */
bindmap_status_t bm_memory_set(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes);

/* Write policy to text and return text. Returns NULL for BM_MEMORY_UNSTATED. */
char *bm_memory_format(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes,
                       char text[BM_MEMORY_TEXT_SIZE]);

/* Write the calling thread's policy to text and return text. Returns NULL if the thread has the
 * default policy, or one that cannot be read or described. */
char *bm_memory_get(char text[BM_MEMORY_TEXT_SIZE]);

#endif
