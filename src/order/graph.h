/* The traffic between ranks: as a list in any order, and as a graph without directions. */
#ifndef BM_ORDER_GRAPH_H
#define BM_ORDER_GRAPH_H

#include <stddef.h>
#include <stdint.h>

#include "bindmap.h"
#include "order/grid.h"

#define BM_MAX_ORDER_RANKS (1 << 21)
#define BM_MAX_FLOWS (1 << 25)
#define BM_MAX_TRAFFIC_BYTES ((int64_t) 1 << 60)

struct bm_traffic_entry {
    int from, to;
    int64_t bytes;
};

/* Starts out zeroed, or with a rank_count. Free flows with free(). */
struct bm_traffic {
    int rank_count; /* above every rank that was added */
    int64_t bytes;
    size_t count;
    struct bm_traffic_entry *flows;
};

/* Ranks must be from 0 to below BM_MAX_ORDER_RANKS. What a rank sends to itself is left out. Fails
 * with BINDMAP_ERR_INPUT past the other limits. */
bindmap_status_t bm_traffic_add(struct bm_traffic *traffic, int from, int to, uint64_t bytes);

/* Add one byte for each pair of neighbours. */
bindmap_status_t bm_traffic_add_grid(struct bm_traffic *traffic, const struct bm_grid *grid);

struct bm_edge {
    int peer;
    int64_t bytes; /* of both directions together */
};

/* Each pair is there twice, once for either rank. */
struct bm_graph {
    int count;
    size_t *first; /* where the edges of each rank start, and then their end */
    struct bm_edge *edges;
};

#define BM_FOR_EDGES(edge, graph, rank)                                                            \
    for (const struct bm_edge *edge = (graph)->edges + (graph)->first[rank];                       \
         edge < (graph)->edges + (graph)->first[(rank) + 1]; edge++)

static inline size_t bm_graph_edge_count(const struct bm_graph *graph)
{
    return graph->first[graph->count];
}

/* The graph does not depend on the order of the flows. Free it also after a failure. */
bindmap_status_t bm_graph_make(const struct bm_traffic *traffic, struct bm_graph *graph);

/* The graph among count of the ranks, numbered by their position; free it likewise. scratch has a
 * zero for each rank of graph, and is left so. */
bindmap_status_t bm_graph_select(const struct bm_graph *graph, const int *ranks, int count,
                                 int *scratch, struct bm_graph *selected);

void bm_graph_free(struct bm_graph *graph);

/* The bytes between ranks whose parts differ. */
int64_t bm_graph_cut(const struct bm_graph *graph, const int *part);

#endif
