/* Finding the grid in traffic whose ranks are numbered row by row, with any axis fastest. */
#ifndef BM_ORDER_RECOGNISE_H
#define BM_ORDER_RECOGNISE_H

#include "order/graph.h"

enum bm_grid_fit {
    BM_FIT_NONE,
    BM_FIT_ROUGH, /* most bytes go between neighbours, diagonal ones included */
    BM_FIT_EXACT  /* nearly all do, and all the pairs along an axis are alike */
};

/* The grid that explains most of the traffic, with the weight of each axis, and how well. */
bindmap_status_t bm_grid_recognise(const struct bm_graph *graph, struct bm_grid *grid,
                                   enum bm_grid_fit *fit);

#endif
