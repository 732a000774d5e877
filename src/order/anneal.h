/* Simulated annealing, which takes the last few per cent off the cut of a small graph. */
#ifndef BM_ORDER_ANNEAL_H
#define BM_ORDER_ANNEAL_H

#include "order/graph.h"

/* Swap ranks between parts, where part holds the part of each rank. The search visits about effort
 * edges. At first a swap may raise the cut by temperature times the mean bytes of a cut edge, and
 * that limit falls towards zero. The result can be worse than the start, but is the same on every
 * run. */
void bm_anneal(const struct bm_graph *graph, double temperature, int64_t effort, int *part);

#endif
