/* The tree over the ranks of one node, with a tier for each level that divides them. Every
 * object's ranks form a subtree, so data crosses each boundary once, whichever rank is the root. */
#ifndef BM_COLL_SELECT_TREE_H
#define BM_COLL_SELECT_TREE_H

#include "map/map.h"

/* The most children that a rank has in one tier. */
#define BM_TREE_RADIX 8

struct bm_tree_edge {
    int parent; /* a lower local rank; -1 for local rank 0 */
    /* The level whose objects the edge connects; BINDMAP_NODE between ranks that no level
     * separates. */
    bindmap_level_t level;
    int place; /* the rank's position in an order that keeps each object's ranks together */
};

struct bm_tree {
    int size;
    /* The width of a nearly square grid of the ranks, along which an all-to-all moves its blocks.
     * It is the number of ranks in an L3, if that is close to square. */
    int width;
    unsigned tiers;             /* a bit for each level that some edge has */
    struct bm_tree_edge edge[]; /* by local rank */
};

/* The caller frees *tree with free(). Fails with BINDMAP_ERR_MEMORY. */
bindmap_status_t bm_tree_build(const bindmap_t *map, int node, struct bm_tree **tree);

#endif
