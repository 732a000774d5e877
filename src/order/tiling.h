/* Tiles of a grid for nodes of any sizes, with no table.
 *
 * The grid is cut into strips, which lie along one axis. A path goes through each strip layer by
 * layer, and turns into the next. The nodes take consecutive runs of that path, so each gets
 * exactly its number of cells; where the sizes divide, the runs are boxes. */
#ifndef BM_ORDER_TILING_H
#define BM_ORDER_TILING_H

#include "order/grid.h"

struct bm_tiling {
    int along;
    int intervals[BM_MAX_AXES]; /* into which the strips cut each other axis */
    bool has_boxes;
    double cut; /* the weight of the neighbours that are on different nodes */
};

/* The sizes are positive, and add up to the grid's. */
struct bm_node_sizes {
    int count;
    int (*size)(const void *context, int node);
    const void *context;
};

/* The tiling that cuts least. Boxes are judged by a formula. Other tilings are estimated, and the
 * most promising then counted: one, and more as far as that takes no more than effort cells. */
struct bm_tiling bm_tiling_choose(const struct bm_grid *grid, const struct bm_node_sizes *nodes,
                                  int effort);

/* The cell at a position of the path. */
int bm_tiling_cell(const struct bm_grid *grid, const struct bm_tiling *tiling, int position);

#endif
