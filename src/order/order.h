/* An order gives each rank of a job a node, and a local rank in that node's plan. */
#ifndef BM_ORDER_ORDER_H
#define BM_ORDER_ORDER_H

#include "map/map.h"
#include "order/graph.h"
#include "order/local_ranks.h"

#define BM_ORDER_FORMAT 1

/* Where the local ranks lie, for all nodes that have the same machine and number of ranks. */
struct bm_node_type {
    struct bm_node_type *next;
    const bindmap_machine_t *machine;
    struct bm_local_ranks local_ranks;
};

struct bm_order {
    int rank_count, node_count;
    int *sizes;                                /* by node: its number of ranks */
    int *first;                                /* by node: where its entries start in ranks */
    const struct bm_local_ranks **local_ranks; /* by node; NULL if no known boundary divides it */
    int *node, *local;                         /* by rank: its node and its local rank */
    int *ranks;                                /* the rank at [first[node] + local] */
    struct bm_node_type *types;                /* a list that owns the local_ranks */
};

/* Make the order that puts consecutive ranks on nodes of these sizes. Free the order also after a
 * failure. */
bindmap_status_t bm_order_make(int node_count, const int *sizes, struct bm_order *order);
void bm_order_free(struct bm_order *order);

/* Give the ranks of each node local ranks in ascending order. Call it after changing
 * order->node. */
void bm_order_number_local_ranks(struct bm_order *order);

/* Record that machine, which must outlive the order, describes node. Its local ranks
 * then lie where the default plan puts them. If the ranks do not fit, this fails with
 * BINDMAP_ERR_NO_FIT, and the node's local ranks remain interchangeable. */
bindmap_status_t bm_order_set_machine(struct bm_order *order, int node,
                                      const bindmap_machine_t *machine);

/* ranks lists the ranks of node. Give ranks[i] the local rank
 * order->local_ranks[node]->sorted[i]. */
void bm_order_set_local_ranks(struct bm_order *order, int node, const int *ranks);

/* The bytes between nodes, and those within a node that cross each of bm_order_levels. */
struct bm_order_cost {
    int64_t nodes;
    int64_t levels[BM_ORDER_LEVELS];
};

struct bm_order_cost bm_order_cost(const struct bm_order *order, const struct bm_graph *graph);

#endif
