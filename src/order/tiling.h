/* Divide a grid into compact tiles, one for each node, for nodes of any sizes.
 *
 * The grid is cut into strips, which run the whole length of one axis. A path goes through each
 * strip layer by layer, a layer being a cross-section one cell thick, and comes back through the
 * next strip. These are the positions on the path for a 4x4 grid with two vertical strips:
 *
 *     0  1 | 14 15
 *     2  3 | 12 13
 *     4  5 | 10 11
 *     6  7 |  8  9
 *
 * The nodes take consecutive runs of the path, so each gets exactly its number of cells. Where the
 * sizes divide evenly, the runs are boxes. A cell is computed from its position, so no table of the
 * grid is needed. */
#ifndef BM_ORDER_TILING_H
#define BM_ORDER_TILING_H

#include "order/grid.h"

struct bm_tiling {
    int along;                  /* the axis along which the strips run */
    int intervals[BM_MAX_AXES]; /* by axis: into how many intervals the strips divide it */
    bool has_boxes;             /* every tile is a box */
    double cut;                 /* the weight of the neighbours that are on different nodes */
};

/* The number of cells of each node. The sizes are positive, and add up to the size of the grid. */
struct bm_node_sizes {
    int count;
    int (*size)(const void *context, int node);
    const void *context;
};

/* Return the tiling with the smallest cut that the search finds. effort limits how many cells it
 * visits to count the cuts of tilings that are not boxes, though it may always count one tiling. */
struct bm_tiling bm_tiling_choose(const struct bm_grid *grid, const struct bm_node_sizes *nodes,
                                  int effort);

/* Return the cell at a position of the path. */
int bm_tiling_cell(const struct bm_grid *grid, const struct bm_tiling *tiling, int position);

#endif
