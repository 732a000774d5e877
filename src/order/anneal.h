/* Swaps that may lose at first, for the last few per cent on a small graph. */
#ifndef BM_ORDER_ANNEAL_H
#define BM_ORDER_ANNEAL_H

#include "order/graph.h"

/* Swap ranks between their parts, visiting about effort edges. The loss that a swap may bring falls
 * from heat times the mean bytes of a cut pair to none. The result can be worse than the start, but
 * is the same on every run. */
void bm_anneal(const struct bm_graph *graph, double temperature, int64_t effort, int *part);

#endif
