/* An order gives each rank a seat: a node, and a local rank in that node's plan. */
#ifndef BM_ORDER_ORDER_H
#define BM_ORDER_ORDER_H

#include "map/map.h"
#include "order/graph.h"
#include "order/local_ranks.h"

#define BM_ORDER_FORMAT 1

/* The seats of all nodes with one machine and one number of ranks. */
struct bm_node_type {
    struct bm_node_type *next;
    const bindmap_machine_t *machine;
    struct bm_local_ranks local_ranks;
};

struct bm_order {
    int rank_count, node_count;
    int *sizes;                                /* by node */
    int *first;                                /* by node: where its seats start in ranks */
    const struct bm_local_ranks **local_ranks; /* by node; NULL where all seats are alike */
    int *node, *local;                         /* by rank */
    int *ranks;                                /* by seat */
    struct bm_node_type *types;
};

/* Consecutive ranks on nodes of these sizes. Free the order also after a failure. */
bindmap_status_t bm_order_make(int node_count, const int *sizes, struct bm_order *order);
void bm_order_free(struct bm_order *order);

/* After a change of order->node: seat the ranks of each node in the order of their numbers. */
void bm_order_fill_nodes(struct bm_order *order);

/* Give node the seats that a plan for its ranks has on machine, which must outlive the order. Fails
 * with BINDMAP_ERR_NO_FIT, and leaves all seats alike, if there is no such plan. */
bindmap_status_t bm_order_set_machine(struct bm_order *order, int node,
                                      const bindmap_machine_t *machine);

/* Seat the ranks in ranks, which are those of node, one for each of its sorted seats. */
void bm_order_set_local_ranks(struct bm_order *order, int node, const int *ranks);

/* The bytes between nodes, and those within a node that cross each of bm_order_levels. */
struct bm_order_cost {
    int64_t nodes;
    int64_t levels[BM_ORDER_LEVELS];
};

struct bm_order_cost bm_order_cost(const struct bm_order *order, const struct bm_graph *graph);

#endif
