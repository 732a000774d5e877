/* A map is a view of a job table: some of its processes, in some order. */
#ifndef BM_MAP_MAP_H
#define BM_MAP_MAP_H

#include "map/job_table.h"

/* What the MPI library hangs on a map. It is released with the map. */
struct bm_attachment {
    void (*release)(struct bm_attachment *attachment);
};

struct bindmap {
    struct bm_rankmap members; /* rank to position in the job table */
    struct bm_rankmap lupids;  /* rank to one of job_table->tables and the index in it */
    struct bm_job_table *job_table;
    const struct bm_layout *layout; /* of this map's ranks */
    struct bm_shared_layout *own;   /* the counted owner of layout, unless the job table is */
    int rank;                       /* of this process, or BINDMAP_ABSENT */
    struct bm_attachment *attachment;
};

/* Map the processes at members' positions in the job table, or all for NULL. The map takes
 * references of its own, to the job table and to the LUT of members. */
bindmap_status_t bm_map_new(struct bm_job_table *job_table, const struct bm_rankmap *members,
                            int rank, bindmap_t **map);

/* Map the ranks that picks takes from parent. rank is the caller's among them. */
bindmap_status_t bm_map_select(const bindmap_t *parent, const struct bm_rankmap *picks, int rank,
                               bindmap_t **map);

/* A map that shares all tables of another, but not its attachment. */
bindmap_status_t bm_map_copy(const bindmap_t *map, bindmap_t **copy);

static inline bool bm_map_has_rank(const bindmap_t *map, int rank)
{
    return map && (unsigned) rank < (unsigned) map->members.pattern.size;
}

/* The rest take a valid rank or node. */

static inline int bm_map_size(const bindmap_t *map)
{
    return map->members.pattern.size;
}

/* The node and local rank in the job table, which in a derived map differ from the map's own. */
static inline struct bm_location bm_map_job_table_location(const bindmap_t *map, int rank)
{
    return bm_layout_locate(map->job_table->layout, bm_rankmap_index(&map->members, rank));
}

static inline int bm_map_job_table_node(const bindmap_t *map, int node)
{
    return bm_map_job_table_location(map, bm_layout_rank(map->layout, node, 0)).node;
}

/* The rank with a given local rank on node. */
static inline int bm_map_node_rank(const bindmap_t *map, int node, int local)
{
    return bm_layout_rank(map->layout, node, local);
}

/* The bind map of node. Alike nodes give the same pointer. In a derived map it also has rows of
 * processes outside the map, so reach a rank's row with bm_map_row. */
static inline const struct bm_bind_map *bm_map_bind_map(const bindmap_t *map, int node)
{
    return bm_job_table_bind_map(map->job_table, bm_map_job_table_node(map, node));
}

static inline const struct bm_row *bm_map_row(const bindmap_t *map, int rank)
{
    struct bm_location location = bm_map_job_table_location(map, rank);
    return &bm_job_table_bind_map(map->job_table, location.node)->row[location.local];
}

/* The mask of rank, in *words words. */
static inline const uint64_t *bm_map_mask(const bindmap_t *map, int rank, int *words)
{
    struct bm_location location = bm_map_job_table_location(map, rank);
    const struct bm_bind_map *bind_map = bm_job_table_bind_map(map->job_table, location.node);
    *words = bind_map->mask_words;
    return bm_bind_map_mask(bind_map, location.local);
}

/* The mask that the launcher claims to have given rank; all zero if it claims none. */
static inline const uint64_t *bm_map_launcher_mask(const bindmap_t *map, int rank, int *words)
{
    const uint64_t *mask = bm_map_mask(map, rank, words);
    return mask + *words;
}

/* The BM_BIND_MAP_ flags of any node. All ranks see the same. */
static inline uint32_t bm_map_flags(const bindmap_t *map)
{
    return map->job_table->header->flags;
}

/* One label for each device of the caller's own node, or NULL. */
static inline const struct bm_device_label *bm_map_labels(const bindmap_t *map)
{
    return map->job_table->labels;
}

/* Set cpus to those that the job may use on node: the allowed ones and every rank's mask.
 * -1 if out of memory. */
int bm_map_allowed(const bindmap_t *map, int node, hwloc_bitmap_t cpus);

#endif
