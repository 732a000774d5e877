/* Improve an order for given traffic, in two steps: first which ranks share a node, and then which
 * local rank each has there. */
#ifndef BM_ORDER_IMPROVE_H
#define BM_ORDER_IMPROVE_H

#include "order/order.h"
#include "order/partition.h"
#include "order/recognise.h"

/* The fraction of the cost that a change must save. Less is not worth changing the launch line. */
#define BM_LEAST_GAIN 0.01

/* The caller sets graph and partitioner and zeroes the rest. If it knows that the traffic is a
 * grid, it also sets grid, and fit to BM_FIT_EXACT; otherwise bm_improve_nodes looks for a grid.
 * The fields after fit are results. */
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

/* Change the local ranks within each node. Call it after bm_improve_nodes. */
bindmap_status_t bm_improve_local_ranks(struct bm_order *order, struct bm_improvement *improvement);

#endif
