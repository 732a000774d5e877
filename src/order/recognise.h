/* Recognise a Cartesian grid in traffic. The ranks must be numbered row by row, with any axis
 * fastest. */
#ifndef BM_ORDER_RECOGNISE_H
#define BM_ORDER_RECOGNISE_H

#include "order/graph.h"

enum bm_grid_fit {
    BM_FIT_NONE,
    BM_FIT_ROUGH, /* most bytes go between neighbours, diagonal ones included */
    BM_FIT_EXACT  /* nearly all do, and all pairs along an axis have about the same traffic */
};

/* Set *grid to the grid that explains most of the traffic, with the weight of each axis, and *fit
 * to how well it does. */
bindmap_status_t bm_grid_recognise(const struct bm_graph *graph, struct bm_grid *grid,
                                   enum bm_grid_fit *fit);

#endif
