/* What the ranks of a node share during creation: the leader's discovery, an entry into which each
 * rank copies its masks, and the bind map that the leader makes of the entries. Without segment
 * memory each rank has a copy on its heap, and the same bytes travel in messages. */
#ifndef BM_CREATE_NODE_SEGMENT_H
#define BM_CREATE_NODE_SEGMENT_H

#include "create/process.h"
#include "map/job_table.h"
#include "topo/cpulist.h"

/* The leader decides the layout. Offsets are from the start of this header. */
struct bm_node_segment {
    uint32_t version;
    uint32_t size;
    uint32_t discovery;
    uint32_t entries;
    uint32_t entry_size;
    uint32_t bind_map;
    int32_t rank_count;
    int32_t words;  /* of each mask in an entry */
    uint32_t flags; /* BM_BIND_MAP_PRETEND_MACHINE, or 0 */
    uint32_t unused;
};

/* The masks that one rank brings. */
struct bm_binding {
    hwloc_bitmap_t real;
    hwloc_bitmap_t launcher_mask;
    struct bm_masks pretend; /* all of BINDMAP_CPUS */
};

/* Read them afresh. The caller frees binding, also on failure. */
bindmap_status_t bm_binding_read(const struct bm_process *process, struct bm_binding *binding);
void bm_binding_free(struct bm_binding *binding);

/* The words that the widest of them takes. */
int bm_binding_words(const struct bm_binding *binding);

bindmap_status_t bm_node_segment_plan(const bindmap_machine_t *discovery, int rank_count, int words,
                                      struct bm_node_segment *plan);

static inline void *bm_node_segment_at(const struct bm_node_segment *segment, size_t offset)
{
    return (char *) segment + offset;
}

/* Fill the entry of a local rank, which has rank in the map that is being made. */
bindmap_status_t bm_node_segment_write(struct bm_node_segment *segment, int local, int rank,
                                       const struct bm_process *process,
                                       const struct bm_binding *binding);

/* Build the bind map from the full entries, and describe the node in info, but for its id and name.
 * info points into the segment. Free it with bm_node_info_free, also on failure. */
bindmap_status_t bm_node_segment_read(struct bm_node_segment *segment, struct bm_node_info *info);
void bm_node_info_free(struct bm_node_info *info);

#endif
