/* Which ranks of a node share each copy of a shared array, and the route by which a broadcast fills
 * all copies. */
#ifndef BM_SHM_COPIES_H
#define BM_SHM_COPIES_H

#include "map/map.h"

/* One copy, which the ranks within one object of the machine share. */
struct bm_array_copy {
    bindmap_level_t level; /* with index, identifies that object */
    int index;
    int leader;  /* the lowest rank that shares the copy */
    int sharers; /* the number of ranks that share it */
};

/* The copies on one node, as seen by one rank. */
struct bm_copies {
    bindmap_level_t level; /* as requested; a rank that spans several objects uses a wider one */
    int count;
    int own;                     /* the index in copy[] of that rank's copy */
    int sharer;                  /* that rank's position among the ranks that share its copy */
    struct bm_array_copy copy[]; /* narrowest level first, then in the machine's order */
};

/* List the copies at level on the node of rank. The caller frees the list with free(). Returns NULL
 * if out of memory. */
struct bm_copies *bm_copies_list(const bindmap_t *map, int rank, bindmap_level_t level);

#define BM_MAX_TARGETS 3

/* Whom one rank receives the data from, and passes it on to. Only one rank of each copy takes
 * part. */
struct bm_fill_route {
    int source; /* -1 for the root, and for a rank that takes no part */
    int target_count;
    int targets[BM_MAX_TARGETS];
};

/* Return the part that rank has in filling all copies from root. The data passes along a chain of
 * the nodes. In each node it spreads in both directions along copies->copy, from the copy at which
 * it arrived. So it crosses each network link and each boundary in a node once. */
struct bm_fill_route bm_copies_route(const bindmap_t *map, const struct bm_copies *copies, int rank,
                                     int root);

#endif
