/* Converts a profile into the traffic and the starting order that src/order works on. */
#include "cli/profile_order.h"

#include <stdlib.h>

#include "cli/group/improve.h"
#include "cli/scotch.h"
#include "report/profile.h"
#include "util/error.h"

bindmap_status_t cli_profile_traffic(const struct bm_report *report, struct bm_traffic *traffic)
{
    const struct bm_profile *profile = report->profile;
    if (!profile)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "this report has no traffic; a profile comes from 'bindmap run --profile'");
    bindmap_status_t status = BINDMAP_OK;
    traffic->rank_count = profile->rank_count;
    for (int rank = 0; rank < profile->rank_count; rank++) {
        const struct bm_profile_rank *sender = &profile->ranks[rank];
        for (int i = 0; i < sender->peer_count && status == BINDMAP_OK; i++)
            status = bm_traffic_add(traffic, rank, sender->peers[i].to, sender->peers[i].bytes);
    }
    return status == BINDMAP_OK ? cli_add_small_groups(profile, traffic) : status;
}

bindmap_status_t cli_profile_nodes(const struct bm_report *report, struct bm_order *order)
{
    const bindmap_t *map = report->placement.map;
    int count = bindmap_node_count(map), *sizes = calloc((size_t) count, sizeof *sizes);
    if (!sizes)
        return bm_fail_memory();
    for (int node = 0; node < count; node++)
        sizes[node] = bindmap_node_size(map, node);
    bindmap_status_t status = bm_order_make(count, sizes, order);
    free(sizes);
    if (status != BINDMAP_OK)
        return status;
    for (int rank = 0; rank < order->rank_count; rank++)
        order->node[rank] = bindmap_node(map, rank);
    bm_order_number_local_ranks(order);
    return BINDMAP_OK;
}

struct profiled_node {
    const struct bm_placement *job;
    int node;
};

static const struct bm_row *local_rank_row(const void *context, int local)
{
    const struct profiled_node *profiled_node = context;
    return bm_placement_row(profiled_node->job,
                            bm_map_node_rank(profiled_node->job->map, profiled_node->node, local));
}

bindmap_status_t cli_profile_local_ranks(const struct bm_report *report, struct bm_order *order)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int node = 0; node < order->node_count && status == BINDMAP_OK; node++) {
        if (!order->local_ranks[node])
            continue;
        struct bm_local_ranks profiled;
        status = bm_local_ranks_make(order->sizes[node], local_rank_row,
                                     &(struct profiled_node){&report->placement, node}, &profiled);
        /* Turn the sorted local ranks into ranks of the job. */
        for (int i = 0; i < profiled.count && status == BINDMAP_OK; i++)
            profiled.sorted[i] = bm_map_node_rank(report->placement.map, node, profiled.sorted[i]);
        if (status == BINDMAP_OK)
            bm_order_set_local_ranks(order, node, profiled.sorted);
        bm_local_ranks_free(&profiled);
    }
    return status;
}

/* Scotch takes more than a few seconds for a graph of this many edges. A rank costs it as much as
 * several edges. */
#define QUICK_EDGES (1 << 20)
#define EDGES_FOR_A_RANK 16

/* As bm_improve_nodes, but a large graph is only tiled, and only if it is a grid. */
static bindmap_status_t search_quickly(struct bm_order *order, struct bm_improvement *improvement)
{
    const struct bm_graph *graph = improvement->graph;
    size_t edges = bm_graph_edge_count(graph);
    if (edges == 0 || edges + EDGES_FOR_A_RANK * (size_t) graph->count <= QUICK_EDGES)
        return bm_improve_nodes(order, improvement);
    improvement->partitioner = NULL;
    bindmap_status_t status = bm_grid_recognise(graph, &improvement->grid, &improvement->fit);
    if (status == BINDMAP_OK && !improvement->fit)
        return bm_fail(BINDMAP_ERR_NO_FIT, "the search takes a while for a job of this size");
    return status == BINDMAP_OK ? bm_improve_nodes(order, improvement) : status;
}

bindmap_status_t cli_profile_improve(const struct bm_report *report,
                                     struct bm_improvement *improvement)
{
    struct bm_traffic traffic = {0};
    struct bm_graph graph = {0};
    struct bm_order order = {0};
    *improvement = (struct bm_improvement){&graph, .partitioner = cli_scotch};
    bindmap_status_t status = cli_profile_traffic(report, &traffic);
    if (status == BINDMAP_OK)
        status = bm_graph_make(&traffic, &graph);
    free(traffic.flows);
    if (status == BINDMAP_OK && (status = cli_profile_nodes(report, &order)) == BINDMAP_OK)
        status = cli_improve_nodes(report->profile, search_quickly, &order, improvement);
    improvement->graph = NULL;
    bm_order_free(&order);
    bm_graph_free(&graph);
    return status;
}
