/* The node segment is the memory that the ranks of a node share while a map is created. It holds
 * the leader's discovery of the machine, an entry into which each rank copies its masks, and the
 * bind map that the leader builds from the entries. Without shared memory, each rank has a copy on
 * its heap, and the same bytes are sent in messages. */
#ifndef BM_CREATE_NODE_SEGMENT_H
#define BM_CREATE_NODE_SEGMENT_H

#include "create/process.h"
#include "map/job_table.h"
#include "topo/cpulist.h"

/* The header of the segment, which the leader fills in. discovery, entries and bind_map are offsets
 * from the start of this header. */
struct bm_node_segment {
    uint32_t version;
    uint32_t size;
    uint32_t discovery;
    uint32_t entries;
    uint32_t entry_size;
    uint32_t bind_map;
    int32_t rank_count;
    int32_t words;  /* the 64-bit words in each mask of an entry */
    uint32_t flags; /* BM_BIND_MAP_PRETEND_MACHINE, or 0 */
    uint32_t unused;
};

/* The masks that one rank contributes to the map. */
struct bm_binding {
    hwloc_bitmap_t real;
    hwloc_bitmap_t launcher_mask;
    struct bm_masks pretend; /* all masks in BINDMAP_CPUS */
};

/* Read the caller's current masks. The caller frees binding, also on failure. */
bindmap_status_t bm_binding_read(const struct bm_process *process, struct bm_binding *binding);
void bm_binding_free(struct bm_binding *binding);

/* The number of 64-bit words that the widest mask of binding needs. */
int bm_binding_words(const struct bm_binding *binding);

/* Compute the header of a segment for rank_count ranks, whose masks have words 64-bit words
 * each. */
bindmap_status_t bm_node_segment_plan(const bindmap_machine_t *discovery, int rank_count, int words,
                                      struct bm_node_segment *plan);

static inline void *bm_node_segment_at(const struct bm_node_segment *segment, size_t offset)
{
    return (char *) segment + offset;
}

/* Fill in the caller's entry. local and rank are its local rank and its rank in the new map. */
bindmap_status_t bm_node_segment_write(struct bm_node_segment *segment, int local, int rank,
                                       const struct bm_process *process,
                                       const struct bm_binding *binding);

/* Once all entries are filled in, build the bind map, and fill in info except for its id and name.
 * info points into the segment. The caller frees it with bm_node_info_free, also on failure. */
bindmap_status_t bm_node_segment_read(struct bm_node_segment *segment, struct bm_node_info *info);
void bm_node_info_free(struct bm_node_info *info);

#endif
