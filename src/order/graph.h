/* The traffic between ranks, in two forms: a list of entries in any order, and an undirected
 * graph. */
#ifndef BM_ORDER_GRAPH_H
#define BM_ORDER_GRAPH_H

#include <stddef.h>
#include <stdint.h>

#include "bindmap.h"
#include "order/grid.h"

#define BM_MAX_ORDER_RANKS (1 << 21)
#define BM_MAX_TRAFFIC_ENTRIES (1 << 25)
#define BM_MAX_TRAFFIC_BYTES ((int64_t) 1 << 60)

struct bm_traffic_entry {
    int from, to;
    int64_t bytes; /* of all entries together */
};

/* Start with all fields zero, except that rank_count can be set. Free flows with free(). */
struct bm_traffic {
    int rank_count; /* greater than every rank that was added */
    int64_t bytes;
    size_t count;
    struct bm_traffic_entry *flows;
};

/* Add an entry. Ranks must be at least 0 and below BM_MAX_ORDER_RANKS. What a rank sends to itself
 * is left out. Fails with BINDMAP_ERR_INPUT if there are too many entries or bytes. */
bindmap_status_t bm_traffic_add(struct bm_traffic *traffic, int from, int to, uint64_t bytes);

/* Add one byte for each pair of neighbours. */
bindmap_status_t bm_traffic_add_grid(struct bm_traffic *traffic, const struct bm_grid *grid);

struct bm_edge {
    int peer;
    int64_t bytes; /* of both directions together */
};

/* The vertices are ranks. Each edge is stored twice, once at each of its ranks. */
struct bm_graph {
    int count;     /* of ranks */
    size_t *first; /* by rank: where its edges start; one more entry marks the end of all edges */
    struct bm_edge *edges;
};

#define BM_FOR_EDGES(edge, graph, rank)                                                            \
    for (const struct bm_edge *edge = (graph)->edges + (graph)->first[rank];                       \
         edge < (graph)->edges + (graph)->first[(rank) + 1]; edge++)

static inline size_t bm_graph_edge_count(const struct bm_graph *graph)
{
    return graph->first[graph->count];
}

/* Make the graph of traffic. It does not depend on the order of the entries. Free the graph also
 * after a failure. */
bindmap_status_t bm_graph_make(const struct bm_traffic *traffic, struct bm_graph *graph);

/* Make the subgraph of the count ranks in ranks, in which each is numbered by its position there.
 * Free selected also after a failure. scratch must hold a zero for each rank of graph, and does so
 * again on return. */
bindmap_status_t bm_graph_select(const struct bm_graph *graph, const int *ranks, int count,
                                 int *scratch, struct bm_graph *selected);

void bm_graph_free(struct bm_graph *graph);

/* Return the cut: the bytes between ranks in different parts. part holds the part of each rank. */
int64_t bm_graph_cut(const struct bm_graph *graph, const int *part);

#endif
