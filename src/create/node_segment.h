/* A node segment is what a node's segment holds during creation: the leader's discovery, a slot
 * into which each local rank copies its mask, and the bind map that the leader makes of the slots.
 * Without a segment each rank has a node segment of its own, and the same bytes travel in messages.
 */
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
    uint32_t slots;
    uint32_t slot_size;
    uint32_t bind_map;
    int32_t rank_count;
    int32_t words;  /* of each mask in a slot */
    uint32_t flags; /* BM_BIND_MAP_PRETEND_MACHINE, or 0 */
    uint32_t unused;
};

/* The masks that one rank brings. */
struct bm_binding {
    hwloc_bitmap_t real;
    hwloc_bitmap_t claim;
    struct bm_masks pretend; /* all of BINDMAP_CPUS */
};

/* Read them afresh. The caller frees binding, also on failure. */
bindmap_status_t bm_binding_read(const struct bm_process *process, struct bm_binding *binding);
void bm_binding_free(struct bm_binding *binding);

/* The words that the widest of them takes. */
int bm_binding_words(const struct bm_binding *binding);

bindmap_status_t bm_node_segment_plan(const bindmap_machine_t *discovery, int rank_count, int words,
                                      struct bm_node_segment *plan);

static inline void *bm_node_segment_at(const struct bm_node_segment *shared, size_t offset)
{
    return (char *) shared + offset;
}

/* Fill the slot of a local rank, which has rank in the map that is being made. */
bindmap_status_t bm_node_segment_post(struct bm_node_segment *shared, int local, int rank,
                                      const struct bm_process *process,
                                      const struct bm_binding *binding);

/* Build the bind map from the full slots, and describe the node in site, but for its id and name.
 * The site points into the node segment. Free it with bm_node_segment_site_free, also on failure.
 */
bindmap_status_t bm_node_segment_read(struct bm_node_segment *shared, struct bm_site *site);
void bm_node_segment_site_free(struct bm_site *site);

#endif
