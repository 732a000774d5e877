/* A better order for some traffic: first the nodes, then the seats within each. Pure. */
#ifndef BM_ORDER_IMPROVE_H
#define BM_ORDER_IMPROVE_H

#include "order/order.h"
#include "order/partition.h"
#include "order/recognise.h"

/* The share of the bytes that a change must save. Less is not worth another launch line. */
#define BM_LEAST_GAIN 0.01

/* The caller sets the fields up to fit: a grid that it knows, with BM_FIT_EXACT, or zeroes. */
struct bm_improvement {
    const struct bm_graph *graph;
    bm_partitioner *partitioner; /* or NULL */
    struct bm_grid grid;
    enum bm_grid_fit fit;
    bool changes_nodes, changes_local_ranks;
    struct bm_order_cost before, after;
};

/* Change which ranks share a node. The sizes of the nodes stay. */
bindmap_status_t bm_improve_nodes(struct bm_order *order, struct bm_improvement *improvement);

/* After that, change the seats within each node. */
bindmap_status_t bm_improve_local_ranks(struct bm_order *order, struct bm_improvement *improvement);

#endif
