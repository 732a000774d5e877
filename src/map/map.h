/* The definition of bindmap_t. A map is a view of a job table: it selects some of the table's
 * processes, in some order. */
#ifndef BM_MAP_MAP_H
#define BM_MAP_MAP_H

#include "map/job_table.h"

/* The hook by which libbindmap-mpi ties a map to its communicator (see comm/record.h). It is
 * released when the map is freed. */
struct bm_attachment {
    void (*release)(struct bm_attachment *attachment);
};

struct bindmap {
    struct bm_rankmap members; /* from rank to position in the job table */
    struct bm_rankmap lupids;  /* from rank to an index into job_table->tables and a job rank */
    struct bm_job_table *job_table;
    const struct bm_layout *layout; /* of this map's ranks */
    struct bm_shared_layout *own;   /* owns layout; NULL if the job table owns it */
    int rank;                       /* of this process, or BINDMAP_ABSENT */
    struct bm_attachment *attachment;
};

/* Create a map of the processes at the positions that members lists, or of the whole job table if
 * members is NULL. rank is the caller's rank in the new map. The map takes its own references to
 * the job table and to the lookup table of members. */
bindmap_status_t bm_map_new(struct bm_job_table *job_table, const struct bm_rankmap *members,
                            int rank, bindmap_t **map);

/* Create a map of some ranks of parent. picks maps each new rank to a rank of parent, and rank is
 * the caller's new rank. */
bindmap_status_t bm_map_select(const bindmap_t *parent, const struct bm_rankmap *picks, int rank,
                               bindmap_t **map);

/* Create a copy of map that shares all its tables but has no attachment. */
bindmap_status_t bm_map_copy(const bindmap_t *map, bindmap_t **copy);

static inline bool bm_map_has_rank(const bindmap_t *map, int rank)
{
    return map && (unsigned) rank < (unsigned) map->members.pattern.size;
}

/* The functions below do not check their rank or node argument. */

static inline int bm_map_size(const bindmap_t *map)
{
    return map->members.pattern.size;
}

/* The node and local rank of rank as the job table numbers them. In a derived map these can differ
 * from the map's own numbers. */
static inline struct bm_location bm_map_job_table_location(const bindmap_t *map, int rank)
{
    return bm_layout_locate(map->job_table->layout, bm_rankmap_index(&map->members, rank));
}

/* The job table's number for a node of the map. */
static inline int bm_map_job_table_node(const bindmap_t *map, int node)
{
    return bm_map_job_table_location(map, bm_layout_rank(map->layout, node, 0)).node;
}

/* The rank with a given local rank on node. */
static inline int bm_map_node_rank(const bindmap_t *map, int node, int local)
{
    return bm_layout_rank(map->layout, node, local);
}

/* The bind map of node. Nodes with identical machines and bindings return the same pointer. For a
 * derived map it also has the rows of processes outside the map, so use bm_map_row to find a rank's
 * row. */
static inline const struct bm_bind_map *bm_map_bind_map(const bindmap_t *map, int node)
{
    return bm_job_table_bind_map(map->job_table, bm_map_job_table_node(map, node));
}

static inline const struct bm_row *bm_map_row(const bindmap_t *map, int rank)
{
    struct bm_location location = bm_map_job_table_location(map, rank);
    return &bm_job_table_bind_map(map->job_table, location.node)->row[location.local];
}

/* The mask of rank. *words is set to its length in 64-bit words. */
static inline const uint64_t *bm_map_mask(const bindmap_t *map, int rank, int *words)
{
    struct bm_location location = bm_map_job_table_location(map, rank);
    const struct bm_bind_map *bind_map = bm_job_table_bind_map(map->job_table, location.node);
    *words = bind_map->mask_words;
    return bm_bind_map_mask(bind_map, location.local);
}

/* The mask that the launcher says it gave rank. It is all zero if the launcher reports none. */
static inline const uint64_t *bm_map_launcher_mask(const bindmap_t *map, int rank, int *words)
{
    const uint64_t *mask = bm_map_mask(map, rank, words);
    return mask + *words;
}

/* The BM_BIND_MAP_ flags of all nodes of the job table, ORed together. All ranks get the same
 * value. */
static inline uint32_t bm_map_flags(const bindmap_t *map)
{
    return map->job_table->header->flags;
}

/* The labels of the devices on the caller's own node, in the machine's order, or NULL. */
static inline const struct bm_device_label *bm_map_labels(const bindmap_t *map)
{
    return map->job_table->labels;
}

/* Set cpus to the CPUs that the job may use on node: those that the cgroup allows, and those in any
 * rank's mask. Returns 0, or -1 if memory ran out. */
int bm_map_allowed(const bindmap_t *map, int node, hwloc_bitmap_t cpus);

#endif
