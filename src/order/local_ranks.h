/* Where the local ranks of one node lie in its packages, NUMA nodes and L3s. */
#ifndef BM_ORDER_LOCAL_RANKS_H
#define BM_ORDER_LOCAL_RANKS_H

#include "map/bind_map.h"
#include "order/grid.h"

#define BM_ORDER_LEVELS 3

/* The levels that an order considers within a node: package, NUMA node and L3. */
extern const bindmap_level_t bm_order_levels[BM_ORDER_LEVELS];

struct bm_local_ranks {
    int count;
    int32_t (*index)[BM_ORDER_LEVELS]; /* by local rank: its object at each of bm_order_levels */
    int *sorted;                       /* the local ranks, with those of each object together */
};

/* Describe count local ranks. The callback row returns the bind map's row for a local rank. Free
 * local_ranks also after a failure. */
bindmap_status_t bm_local_ranks_make(int count,
                                     const struct bm_row *(*row)(const void *context, int local),
                                     const void *context, struct bm_local_ranks *local_ranks);
void bm_local_ranks_free(struct bm_local_ranks *local_ranks);

/* Return the number of levels at which two local ranks are in different objects. However a machine
 * nests its levels, an outer boundary is also a boundary of the levels inside it, so it counts
 * more. */
static inline int bm_local_ranks_distance(const struct bm_local_ranks *local_ranks, int local,
                                          int other)
{
    int distance = 0;
    for (int i = 0; i < BM_ORDER_LEVELS; i++)
        distance += local_ranks->index[local][i] != local_ranks->index[other][i];
    return distance;
}

/* Split the sorted local ranks from first up to end at their outermost boundaries. Returns the
 * number of groups, and writes the size of each to sizes unless that is NULL. */
int bm_local_ranks_groups(const struct bm_local_ranks *local_ranks, int first, int end, int *sizes);

/* Reorder cells, the node's cells of grid, so that each package, NUMA node and L3 gets a compact
 * tile. Afterwards cells[i] is meant for local rank sorted[i]. */
bindmap_status_t bm_local_ranks_tile(const struct bm_local_ranks *local_ranks,
                                     const struct bm_grid *grid, int *cells);

/* For qsort and bsearch. */
int bm_compare_ints(const void *a, const void *b);

#endif
