/* Create and change an order, and measure how much traffic it sends across each boundary. */
#include "order/order.h"

#include <stdlib.h>

#include "create/describe.h"
#include "place/plan.h"
#include "util/error.h"

bindmap_status_t bm_order_make(int node_count, const int *sizes, struct bm_order *order)
{
    *order = (struct bm_order){.node_count = node_count};
    for (int node = 0; node < node_count; node++)
        order->rank_count += sizes[node];
    if (order->rank_count < 1)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "an order needs a rank");
    size_t nodes = (size_t) node_count, ranks = (size_t) order->rank_count;
    if (!(order->sizes = calloc(nodes, sizeof(int))) ||
        !(order->first = calloc(nodes, sizeof(int))) ||
        !(order->local_ranks = calloc(nodes, sizeof *order->local_ranks)) ||
        !(order->node = calloc(ranks, sizeof(int))) ||
        !(order->local = calloc(ranks, sizeof(int))) ||
        !(order->ranks = calloc(ranks, sizeof(int))))
        return bm_fail_memory();
    for (int node = 0, rank = 0; node < node_count; node++) {
        order->first[node] = rank;
        for (int local = 0; local < sizes[node]; local++)
            order->node[rank++] = node;
    }
    bm_order_number_local_ranks(order);
    return BINDMAP_OK;
}

void bm_order_free(struct bm_order *order)
{
    for (struct bm_node_type *type; (type = order->types); free(type)) {
        order->types = type->next;
        bm_local_ranks_free(&type->local_ranks);
    }
    free(order->sizes);
    free(order->first);
    free(order->local_ranks);
    free(order->node);
    free(order->local);
    free(order->ranks);
    *order = (struct bm_order){0};
}

void bm_order_number_local_ranks(struct bm_order *order)
{
    for (int node = 0; node < order->node_count; node++)
        order->sizes[node] = 0;
    for (int rank = 0; rank < order->rank_count; rank++) {
        int node = order->node[rank];
        order->local[rank] = order->sizes[node]++;
        order->ranks[order->first[node] + order->local[rank]] = rank;
    }
}

static const struct bm_row *planned_row(const void *map, int local)
{
    return bm_map_row(map, local);
}

/* Describe where the default plan for count ranks on machine puts each local rank. */
static bindmap_status_t plan_local_ranks(const bindmap_machine_t *machine, int count,
                                         struct bm_local_ranks *local_ranks)
{
    struct bm_masks masks;
    bindmap_status_t status = bm_plan(machine, &(struct bm_plan_request){.ranks = count}, &masks);
    if (status != BINDMAP_OK)
        return status;
    bindmap_t *map = NULL;
    struct bm_described_node node = {"", machine, .rank_count = count, .masks = masks.mask};
    if ((status = bm_map_describe(&node, 1, &map)) == BINDMAP_OK)
        status = bm_local_ranks_make(count, planned_row, map, local_ranks);
    bindmap_free(&map);
    bm_masks_free(&masks);
    return status;
}

bindmap_status_t bm_order_set_machine(struct bm_order *order, int node,
                                      const bindmap_machine_t *machine)
{
    struct bm_node_type *type = order->types;
    while (type && (type->machine != machine || type->local_ranks.count != order->sizes[node]))
        type = type->next;
    if (!type) {
        if (!(type = calloc(1, sizeof *type)))
            return bm_fail_memory();
        bindmap_status_t status = plan_local_ranks(machine, order->sizes[node], &type->local_ranks);
        if (status != BINDMAP_OK) {
            bm_local_ranks_free(&type->local_ranks);
            free(type);
            return status;
        }
        type->machine = machine;
        type->next = order->types;
        order->types = type;
    }
    if (bm_local_ranks_groups(&type->local_ranks, 0, type->local_ranks.count, NULL) > 1)
        order->local_ranks[node] = &type->local_ranks;
    return BINDMAP_OK;
}

void bm_order_set_local_ranks(struct bm_order *order, int node, const int *ranks)
{
    for (int i = 0; i < order->sizes[node]; i++) {
        order->local[ranks[i]] = order->local_ranks[node]->sorted[i];
        order->ranks[order->first[node] + order->local[ranks[i]]] = ranks[i];
    }
}

struct bm_order_cost bm_order_cost(const struct bm_order *order, const struct bm_graph *graph)
{
    struct bm_order_cost cost = {0};
    for (int rank = 0; rank < graph->count; rank++) {
        const struct bm_local_ranks *local_ranks = order->local_ranks[order->node[rank]];
        BM_FOR_EDGES (edge, graph, rank) {
            if (edge->peer < rank)
                continue;
            if (order->node[edge->peer] != order->node[rank])
                cost.nodes += edge->bytes;
            else
                for (int i = 0; local_ranks && i < BM_ORDER_LEVELS; i++)
                    if (local_ranks->index[order->local[rank]][i] !=
                        local_ranks->index[order->local[edge->peer]][i])
                        cost.levels[i] += edge->bytes;
        }
    }
    return cost;
}
