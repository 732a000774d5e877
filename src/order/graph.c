/* Collect the traffic between ranks, and turn it into a graph in compressed sparse row form. */
#include "order/graph.h"

#include <stdlib.h>

#include "util/error.h"

bindmap_status_t bm_traffic_add(struct bm_traffic *traffic, int from, int to, uint64_t bytes)
{
    int higher = from > to ? from : to;
    if (higher >= traffic->rank_count)
        traffic->rank_count = higher + 1;
    if (from == to || bytes == 0)
        return BINDMAP_OK;
    if (traffic->count == BM_MAX_TRAFFIC_ENTRIES)
        return bm_fail(BINDMAP_ERR_INPUT, "there are more pairs than the limit of %d",
                       BM_MAX_TRAFFIC_ENTRIES);
    if (bytes > (uint64_t) (BM_MAX_TRAFFIC_BYTES - traffic->bytes))
        return bm_fail(BINDMAP_ERR_INPUT, "the bytes add up to more than the limit of 1 EiB");
    /* The array is full, and doubles, whenever the count is 0 or a power of two. */
    if (!(traffic->count & (traffic->count - 1))) {
        void *grown = reallocarray(traffic->flows, traffic->count ? 2 * traffic->count : 1,
                                   sizeof *traffic->flows);
        if (!grown)
            return bm_fail_memory();
        traffic->flows = grown;
    }
    traffic->flows[traffic->count++] = (struct bm_traffic_entry){from, to, (int64_t) bytes};
    traffic->bytes += (int64_t) bytes;
    return BINDMAP_OK;
}

bindmap_status_t bm_traffic_add_grid(struct bm_traffic *traffic, const struct bm_grid *grid)
{
    bindmap_status_t status = bm_traffic_add(traffic, grid->size - 1, grid->size - 1, 0);
    for (int cell = 0; cell < grid->size; cell++) {
        for (int a = 0; a < grid->axis_count && status == BINDMAP_OK; a++) {
            int next = bm_axis_next(&grid->axis[a], cell);
            if (next >= 0)
                status = bm_traffic_add(traffic, cell, next, 1);
        }
    }
    return status;
}

static bindmap_status_t allocate(struct bm_graph *graph, int count, size_t edge_count)
{
    *graph = (struct bm_graph){count, calloc((size_t) count + 1, sizeof *graph->first),
                               calloc(edge_count + 1, sizeof *graph->edges)};
    return graph->first && graph->edges ? BINDMAP_OK : bm_fail_memory();
}

static int compare_edges(const void *a, const void *b)
{
    return ((const struct bm_edge *) a)->peer - ((const struct bm_edge *) b)->peer;
}

/* Sort each rank's edges, and add up those to one peer. */
static void merge_edges(struct bm_graph *graph)
{
    size_t kept = 0;
    for (int rank = 0; rank < graph->count; rank++) {
        size_t start = graph->first[rank], end = graph->first[rank + 1];
        qsort(graph->edges + start, end - start, sizeof *graph->edges, compare_edges);
        graph->first[rank] = kept;
        for (size_t i = start; i < end; i++) {
            if (i > start && graph->edges[i].peer == graph->edges[kept - 1].peer)
                graph->edges[kept - 1].bytes += graph->edges[i].bytes;
            else
                graph->edges[kept++] = graph->edges[i];
        }
    }
    graph->first[graph->count] = kept;
}

bindmap_status_t bm_graph_make(const struct bm_traffic *traffic, struct bm_graph *graph)
{
    bindmap_status_t status = allocate(graph, traffic->rank_count, 2 * traffic->count);
    if (status != BINDMAP_OK)
        return status;
    /* A counting sort: first[rank] becomes the end of the rank's edges, and then moves down to
     * their start as they are filled in. */
    for (size_t i = 0; i < traffic->count; i++) {
        graph->first[traffic->flows[i].from]++;
        graph->first[traffic->flows[i].to]++;
    }
    for (int rank = 0; rank < graph->count; rank++)
        graph->first[rank + 1] += graph->first[rank];
    for (size_t i = traffic->count; i-- > 0;) {
        struct bm_traffic_entry flow = traffic->flows[i];
        graph->edges[--graph->first[flow.from]] = (struct bm_edge){flow.to, flow.bytes};
        graph->edges[--graph->first[flow.to]] = (struct bm_edge){flow.from, flow.bytes};
    }
    merge_edges(graph);
    return BINDMAP_OK;
}

bindmap_status_t bm_graph_select(const struct bm_graph *graph, const int *ranks, int count,
                                 int *scratch, struct bm_graph *selected)
{
    size_t most = 0, used = 0;
    for (int i = 0; i < count; i++)
        most += graph->first[ranks[i] + 1] - graph->first[ranks[i]];
    bindmap_status_t status = allocate(selected, count, most);
    if (status != BINDMAP_OK)
        return status;
    for (int i = 0; i < count; i++)
        scratch[ranks[i]] = i + 1;
    for (int i = 0; i < count; i++) {
        BM_FOR_EDGES (edge, graph, ranks[i])
            if (scratch[edge->peer])
                selected->edges[used++] = (struct bm_edge){scratch[edge->peer] - 1, edge->bytes};
        selected->first[i + 1] = used;
    }
    for (int i = 0; i < count; i++)
        scratch[ranks[i]] = 0;
    return BINDMAP_OK;
}

void bm_graph_free(struct bm_graph *graph)
{
    free(graph->first);
    free(graph->edges);
    *graph = (struct bm_graph){0};
}

int64_t bm_graph_cut(const struct bm_graph *graph, const int *part)
{
    int64_t twice = 0;
    for (int rank = 0; rank < graph->count; rank++)
        BM_FOR_EDGES (edge, graph, rank)
            if (part[edge->peer] != part[rank])
                twice += edge->bytes;
    return twice / 2;
}
