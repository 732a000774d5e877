/* The copies of a shared array on one node, and the way that bytes take to fill all copies. */
#ifndef BM_SHM_COPIES_H
#define BM_SHM_COPIES_H

#include "map/map.h"

struct bm_array_copy {
    bindmap_level_t level; /* with index, the object whose ranks share it */
    int index;
    int leader; /* the lowest of them */
    int sharers;
};

struct bm_copies {
    bindmap_level_t level; /* as it was asked for */
    int count;
    int own;                     /* the copy of the rank that they were listed for */
    int sharer;                  /* that rank's position among its sharers */
    struct bm_array_copy copy[]; /* in the machine's order, level by level */
};

/* List the copies at level on the node of rank. Free the list with free(); NULL without memory. */
struct bm_copies *bm_copies_list(const bindmap_t *map, int rank, bindmap_level_t level);

#define BM_MAX_TARGETS 3

/* A rank's part in filling the copies. Most ranks have none. */
struct bm_fill_route {
    int source; /* or -1 */
    int target_count;
    int targets[BM_MAX_TARGETS];
};

/* The bytes go from root along a chain of the nodes, and in each node outwards from the copy at
 * which they arrive, so that they cross each link and each boundary once. */
struct bm_fill_route bm_copies_route(const bindmap_t *map, const struct bm_copies *copies, int rank,
                                     int root);

#endif
