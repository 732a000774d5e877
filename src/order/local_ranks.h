/* The seats of one node, as a tree of packages, NUMA nodes and L3s. */
#ifndef BM_ORDER_LOCAL_RANKS_H
#define BM_ORDER_LOCAL_RANKS_H

#include "map/bind_map.h"
#include "order/grid.h"

#define BM_ORDER_LEVELS 3

/* Package, NUMA node and L3. */
extern const bindmap_level_t bm_order_levels[BM_ORDER_LEVELS];

struct bm_local_ranks {
    int count;
    int32_t (*index)[BM_ORDER_LEVELS]; /* by local rank */
    int *sorted;                       /* the local ranks, with those of each object together */
};

/* row gives that of each local rank. Free the seats also after a failure. */
bindmap_status_t bm_local_ranks_make(int count,
                                     const struct bm_row *(*row)(const void *context, int local),
                                     const void *context, struct bm_local_ranks *local_ranks);
void bm_local_ranks_free(struct bm_local_ranks *local_ranks);

/* The number of levels at which two local ranks are apart. Whichever way a machine nests its
 * levels, an outer border is also a border of those inside it, and so counts more. */
static inline int bm_local_ranks_distance(const struct bm_local_ranks *local_ranks, int local,
                                          int other)
{
    int distance = 0;
    for (int i = 0; i < BM_ORDER_LEVELS; i++)
        distance += local_ranks->index[local][i] != local_ranks->index[other][i];
    return distance;
}

/* Divide the sorted seats from first to end at their outermost borders. Gives the number of groups,
 * and writes the size of each to sizes unless that is NULL. */
int bm_local_ranks_groups(const struct bm_local_ranks *local_ranks, int first, int end, int *sizes);

/* Reorder the node's cells, one for each of the sorted seats, so that each object has a tile. */
bindmap_status_t bm_local_ranks_tile(const struct bm_local_ranks *local_ranks,
                                     const struct bm_grid *grid, int *cells);

/* For qsort and bsearch. */
int bm_compare_ints(const void *a, const void *b);

#endif
