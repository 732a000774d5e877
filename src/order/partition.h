/* Divide a graph into parts of exact sizes, with few bytes between the parts. */
#ifndef BM_ORDER_PARTITION_H
#define BM_ORDER_PARTITION_H

#include "order/graph.h"

/* The sizes are positive, and add up to the graph's number of ranks. */
struct bm_part_sizes {
    int count;
    const int *sizes;
};

/* A partitioner writes the part of each rank to part, and need only come close to the sizes. Its
 * result must depend only on the arguments. The command passes in one that calls Scotch, which the
 * library must not link. */
typedef bindmap_status_t bm_partitioner(const struct bm_graph *graph, struct bm_part_sizes parts,
                                        int seed, int *part);

/* Change part, the part of each rank: move ranks until every part has exactly its size, and then
 * swap ranks while that lowers the cut. */
bindmap_status_t bm_partition_refine(const struct bm_graph *graph, struct bm_part_sizes parts,
                                     int *part);

/* Run partitioner up to attempts times with different seeds, refine each result, and write the best
 * to part. Fails with BINDMAP_ERR_SYSTEM if partitioner is NULL. */
bindmap_status_t bm_partition(const struct bm_graph *graph, struct bm_part_sizes parts,
                              bm_partitioner *partitioner, int attempts, int *part);

/* Return a lower bound on the cut of any partition whose parts have at most largest ranks. */
double bm_cut_lower_bound(const struct bm_graph *graph, int largest);

#endif
