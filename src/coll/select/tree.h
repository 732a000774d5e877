/* The tree over the ranks of one node, with a tier for each level that divides them. Every
 * object's ranks form a subtree, so data crosses each boundary once, whichever rank is the root. */
#ifndef BM_COLL_SELECT_TREE_H
#define BM_COLL_SELECT_TREE_H

#include "map/map.h"

/* The most children that a rank has in one tier. */
#define BM_TREE_RADIX 8

struct bm_tree_edge {
    int parent; /* a lower local rank; -1 for local rank 0 */
    /* The level whose objects the edge joins; BINDMAP_NODE between ranks that none tells apart. */
    bindmap_level_t level;
    int place; /* of its rank, in an order in which each object's ranks are together */
};

struct bm_tree {
    int size;
    int width; /* of the rows of a nearly square grid of the ranks: an L3's, if that is close */
    int tier_count;
    bindmap_level_t tier[BM_LEVELS]; /* the levels that edges have, outermost first */
    struct bm_tree_edge edge[];      /* by local rank */
};

/* The caller frees *tree with free(). Fails with BINDMAP_ERR_MEMORY. */
bindmap_status_t bm_tree_build(const bindmap_t *map, int node, struct bm_tree **tree);

#endif
