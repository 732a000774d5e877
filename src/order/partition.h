/* Dividing a graph into parts of exact sizes. */
#ifndef BM_ORDER_PARTITION_H
#define BM_ORDER_PARTITION_H

#include "order/graph.h"

/* The sizes are positive, and add up to the graph's ranks. */
struct bm_part_sizes {
    int count;
    const int *sizes;
};

/* Write the part of each rank, for parts of about their sizes. The result depends only on the
 * arguments. The command supplies Scotch, which the library must not link. */
typedef bindmap_status_t bm_partitioner(const struct bm_graph *graph, struct bm_part_sizes parts,
                                        int seed, int *part);

/* Move ranks until every part has exactly its size, then swap them while that cuts less. */
bindmap_status_t bm_partition_refine(const struct bm_graph *graph, struct bm_part_sizes parts,
                                     int *part);

/* The best of several refined results of partitioner. Fails with BINDMAP_ERR_SYSTEM if that is
 * NULL.
 */
bindmap_status_t bm_partition(const struct bm_graph *graph, struct bm_part_sizes parts,
                              bm_partitioner *partitioner, int attempts, int *part);

/* No parts of at most largest ranks cut less than this. */
double bm_partition_bound(const struct bm_graph *graph, int largest);

#endif
