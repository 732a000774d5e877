/* The seats of one node, as a tree of packages, NUMA nodes and L3s. */
#ifndef BM_ORDER_SEATS_H
#define BM_ORDER_SEATS_H

#include "map/bind_map.h"
#include "order/grid.h"

#define BM_SEAT_LEVELS 3

/* Package, NUMA node and L3. */
extern const bindmap_level_t bm_seat_levels[BM_SEAT_LEVELS];

struct bm_seats {
    int count;
    int32_t (*index)[BM_SEAT_LEVELS]; /* by local rank */
    int *sorted;                      /* the local ranks, with those of each object together */
};

/* row gives that of each local rank. Free the seats also after a failure. */
bindmap_status_t bm_seats_make(int count,
                               const struct bm_row *(*row)(const void *context, int local),
                               const void *context, struct bm_seats *seats);
void bm_seats_free(struct bm_seats *seats);

/* The number of levels at which two local ranks are apart. Whichever way a machine nests its
 * levels, an outer border is also a border of those inside it, and so counts more. */
static inline int bm_seats_distance(const struct bm_seats *seats, int local, int other)
{
    int distance = 0;
    for (int i = 0; i < BM_SEAT_LEVELS; i++)
        distance += seats->index[local][i] != seats->index[other][i];
    return distance;
}

/* Divide the sorted seats from first to end at their outermost borders. Gives the number of groups,
 * and writes the size of each to sizes unless that is NULL. */
int bm_seats_groups(const struct bm_seats *seats, int first, int end, int *sizes);

/* Reorder the node's cells, one for each of the sorted seats, so that each object has a tile. */
bindmap_status_t bm_seats_tile(const struct bm_seats *seats, const struct bm_grid *grid,
                               int *cells);

/* For qsort and bsearch. */
int bm_compare_ints(const void *a, const void *b);

#endif
