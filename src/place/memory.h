/* Memory policies. As text, one is a mode and the OS numbers of its NUMA nodes: "bind:0-1". */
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

/* Set nodes to those of the policy for rank, of a node whose ranks have masks. Pure. */
bindmap_status_t bm_memory_nodes(const bindmap_machine_t *machine, const struct bm_masks *masks,
                                 int rank, enum bm_memory_policy policy, hwloc_bitmap_t nodes);

/* Give the calling thread, and what it starts, the policy. An unstated one is local, unless there
 * is a policy already. */
bindmap_status_t bm_memory_set(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes);

/* These give text, or NULL for no policy. The second reads the calling thread's. */
char *bm_memory_format(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes,
                       char text[BM_MEMORY_TEXT_SIZE]);
char *bm_memory_get(char text[BM_MEMORY_TEXT_SIZE]);

#endif
