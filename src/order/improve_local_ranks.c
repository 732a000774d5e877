/* Choose the local ranks within each node, so that ranks with much traffic between them share a
 * package, a NUMA node and an L3.
 *
 * Up to two candidates are tried for each node. If the traffic is a grid, the node's cells are
 * tiled. Unless it is an exact grid, the ranks are partitioned recursively: among the node's
 * packages, those of a package among its NUMA nodes, and so on. A candidate is kept if it lowers
 * the node's cost by more than BM_LEAST_GAIN. */
#include <stdlib.h>
#include <string.h>

#include "order/improve.h"
#include "util/error.h"

/* In a job of at most SMALL_JOB ranks, each partition is the best of ATTEMPTS. */
#define SMALL_JOB 1024
#define ATTEMPTS 4

struct node_search {
    struct bm_order *order;
    struct bm_improvement *improvement;
    const struct bm_local_ranks *local_ranks; /* of the node that is being improved */
    int *ranks;   /* the candidate: ranks[i] is to get local rank local_ranks->sorted[i] */
    int *scratch; /* for bm_graph_select */
    int *local;   /* by rank: its local rank in the candidate */
};

/* Partition the count ranks of one object into groups of the given sizes, and sort ranks by group.
 * work has room for three numbers per rank, and starts out zeroed. */
static bindmap_status_t partition_ranks(const struct node_search *search, int *ranks, int count,
                                        struct bm_part_sizes groups, int *work)
{
    int *part = work, *unsorted = part + count, *next = unsorted + count;
    struct bm_graph graph;
    bindmap_status_t status =
        bm_graph_select(search->improvement->graph, ranks, count, search->scratch, &graph);
    bool has_traffic = status == BINDMAP_OK && bm_graph_edge_count(&graph) > 0;
    if (has_traffic)
        status = bm_partition(&graph, groups, search->improvement->partitioner,
                              search->order->rank_count <= SMALL_JOB ? ATTEMPTS : 1, part);
    bm_graph_free(&graph);
    if (status != BINDMAP_OK || !has_traffic)
        return status;
    memcpy(unsorted, ranks, (size_t) count * sizeof *ranks);
    for (int i = 1; i < groups.count; i++)
        next[i] = next[i - 1] + groups.sizes[i - 1];
    for (int i = 0; i < count; i++)
        ranks[next[part[i]]++] = unsorted[i];
    return BINDMAP_OK;
}

/* Reorder search->ranks from first up to end: partition them at their outermost hardware boundary,
 * and then each group at the boundaries inside it. */
static bindmap_status_t partition_recursively(const struct node_search *search, int first, int end)
{
    int count = end - first;
    if (bm_local_ranks_groups(search->local_ranks, first, end, NULL) == 1)
        return BINDMAP_OK;
    int *sizes = calloc((size_t) count, 4 * sizeof *sizes);
    if (!sizes)
        return bm_fail_memory();
    struct bm_part_sizes groups = {bm_local_ranks_groups(search->local_ranks, first, end, sizes),
                                   sizes};
    bindmap_status_t status = groups.count < count ? partition_ranks(search, search->ranks + first,
                                                                     count, groups, sizes + count)
                                                   : BINDMAP_OK;
    for (int i = 0; i < groups.count && status == BINDMAP_OK; first += sizes[i++])
        status = partition_recursively(search, first, first + sizes[i]);
    free(sizes);
    return status;
}

/* Return the bytes within the node, each multiplied by the number of levels that it crosses. local
 * holds the local rank of each rank. */
static double cost_of(const struct node_search *search, const int *local)
{
    const int *node = search->order->node;
    double cost = 0;
    for (int i = 0; i < search->local_ranks->count; i++) {
        int rank = search->ranks[i];
        BM_FOR_EDGES (edge, search->improvement->graph, rank)
            if (edge->peer > rank && node[edge->peer] == node[rank])
                cost +=
                    (double) edge->bytes *
                    bm_local_ranks_distance(search->local_ranks, local[rank], local[edge->peer]);
    }
    return cost;
}

/* If the candidate in search->ranks costs enough less than *cost, store it in the order and update
 * *cost. */
static void keep_if_better(const struct node_search *search, int node, double *cost)
{
    for (int i = 0; i < search->local_ranks->count; i++)
        search->local[search->ranks[i]] = search->local_ranks->sorted[i];
    double tried = cost_of(search, search->local);
    if (tried >= *cost * (1 - BM_LEAST_GAIN))
        return;
    bm_order_set_local_ranks(search->order, node, search->ranks);
    search->improvement->changes_local_ranks = true;
    *cost = tried;
}

static bindmap_status_t improve_node(struct node_search *search, int node)
{
    const struct bm_order *order = search->order;
    const struct bm_improvement *improvement = search->improvement;
    size_t count = (size_t) order->sizes[node];
    search->local_ranks = order->local_ranks[node];
    memcpy(search->ranks, order->ranks + order->first[node], count * sizeof *order->ranks);
    double cost = cost_of(search, order->local);
    bindmap_status_t status = BINDMAP_OK;
    if (cost > 0 && improvement->fit &&
        (status = bm_local_ranks_tile(search->local_ranks, &improvement->grid, search->ranks)) ==
            BINDMAP_OK)
        keep_if_better(search, node, &cost);
    if (status != BINDMAP_OK || cost == 0 || improvement->fit == BM_FIT_EXACT ||
        (improvement->fit && !improvement->partitioner))
        return status;
    qsort(search->ranks, count, sizeof *search->ranks, bm_compare_ints);
    if ((status = partition_recursively(search, 0, order->sizes[node])) == BINDMAP_OK)
        keep_if_better(search, node, &cost);
    return status;
}

bindmap_status_t bm_improve_local_ranks(struct bm_order *order, struct bm_improvement *improvement)
{
    int count = order->rank_count, *work = calloc((size_t) count, 3 * sizeof *work);
    if (!work)
        return bm_fail_memory();
    struct node_search search = {order, improvement, NULL, work, work + count, work + 2 * count};
    bindmap_status_t status = BINDMAP_OK;
    for (int node = 0; node < order->node_count && status == BINDMAP_OK; node++)
        if (order->local_ranks[node])
            status = improve_node(&search, node);
    if (improvement->changes_local_ranks)
        improvement->after = bm_order_cost(order, improvement->graph);
    free(work);
    return status;
}
