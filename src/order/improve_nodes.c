/* Choose which ranks share a node, so that few bytes cross the network.
 *
 * Several candidates are tried, starting from the present order, and the one with the smallest cut
 * is kept:
 *
 * 1. If the traffic is a grid, a tiling of it (tiling.h). For an exact grid that is large or that
 *    divides into boxes, the search ends here.
 * 2. A partition of the graph (partition.h).
 * 3. Twice, the best candidate so far, after annealing if the graph is small (anneal.h).
 *
 * Each candidate is refined by swaps. The order changes only if it gains more than
 * BM_LEAST_GAIN. */
#include <stdlib.h>
#include <string.h>

#include "order/anneal.h"
#include "order/improve.h"
#include "order/tiling.h"
#include "util/error.h"

#define TILING_EFFORT (1 << 21)

/* A small graph is partitioned several times, up to about this many edges in all. A graph with more
 * edges than this counts as large. */
#define PARTITION_EFFORT (1 << 18)
#define MOST_ATTEMPTS 16
#define ANNEALING_EFFORT (1 << 25)

struct search {
    const struct bm_graph *graph;
    struct bm_part_sizes parts;
    int *candidate, *best; /* by rank: its node */
    int64_t best_cut;
};

static void keep_if_better(struct search *search)
{
    int64_t cut = bm_graph_cut(search->graph, search->candidate);
    if (cut >= search->best_cut)
        return;
    int *previous = search->best;
    search->best = search->candidate;
    search->candidate = previous;
    search->best_cut = cut;
}

static bindmap_status_t refine_and_keep(struct search *search)
{
    bindmap_status_t status = bm_partition_refine(search->graph, search->parts, search->candidate);
    if (status == BINDMAP_OK)
        keep_if_better(search);
    return status;
}

static int size_of_node(const void *sizes, int node)
{
    return ((const int *) sizes)[node];
}

static bindmap_status_t try_tiles(struct search *search, const struct bm_grid *grid,
                                  bool *has_boxes)
{
    struct bm_node_sizes nodes = {search->parts.count, size_of_node, search->parts.sizes};
    struct bm_tiling tiling = bm_tiling_choose(grid, &nodes, TILING_EFFORT);
    *has_boxes = tiling.has_boxes;
    for (int node = 0, position = 0; node < nodes.count; node++)
        for (int local = 0; local < search->parts.sizes[node]; local++)
            search->candidate[bm_tiling_cell(grid, &tiling, position++)] = node;
    return refine_and_keep(search);
}

static bindmap_status_t try_partition(struct search *search, bm_partitioner *partitioner)
{
    size_t attempts = 1 + PARTITION_EFFORT / bm_graph_edge_count(search->graph);
    bindmap_status_t status =
        bm_partition(search->graph, search->parts, partitioner,
                     attempts < MOST_ATTEMPTS ? (int) attempts : MOST_ATTEMPTS, search->candidate);
    if (status == BINDMAP_OK)
        keep_if_better(search);
    return status;
}

static bindmap_status_t try_candidates(struct search *search,
                                       const struct bm_improvement *improvement)
{
    enum bm_grid_fit fit = improvement->fit;
    bool has_boxes = false, is_large = bm_graph_edge_count(search->graph) > PARTITION_EFFORT;
    bindmap_status_t status = fit ? try_tiles(search, &improvement->grid, &has_boxes) : BINDMAP_OK;
    /* On an exact grid, a partition can beat only tiles that are not boxes, and only by little. */
    if (status != BINDMAP_OK || (fit == BM_FIT_EXACT && (has_boxes || is_large)))
        return status;
    if (improvement->partitioner || !fit)
        status = try_partition(search, improvement->partitioner);
    /* The first round anneals at a high temperature, and can reach a very different order. The
     * second, at a low one, makes small improvements to the best order. */
    for (int round = 0; round < 2 && status == BINDMAP_OK && search->best_cut > 0; round++) {
        memcpy(search->candidate, search->best, (size_t) search->graph->count * sizeof(int));
        if (!is_large)
            bm_anneal(search->graph, round == 0 ? 10 : 2, ANNEALING_EFFORT, search->candidate);
        status = refine_and_keep(search);
    }
    return status;
}

/* ---- Numbering the nodes ---- */

/* A key for sorting nodes. Those with the same local_ranks and size are interchangeable, and are
 * ordered among themselves by sequence. */
struct node_key {
    uintptr_t local_ranks;
    int size, sequence, node;
};

static int compare_node_keys(const void *left, const void *right)
{
    const struct node_key *a = left, *b = right;
    if (a->local_ranks != b->local_ranks)
        return a->local_ranks < b->local_ranks ? -1 : 1;
    return a->size != b->size ? a->size - b->size : a->sequence - b->sequence;
}

/* Store node_of, the node of each rank, in order. Interchangeable nodes are renumbered so that
 * their lowest ranks ascend. */
static bindmap_status_t set_nodes(struct bm_order *order, const int *node_of)
{
    size_t count = (size_t) order->node_count;
    struct node_key *by_number = calloc(2 * count, sizeof *by_number), *by_rank = by_number + count;
    int *renumbered = calloc(count, sizeof *renumbered);
    bool has_memory = by_number && renumbered;
    if (has_memory) {
        for (int node = 0; node < order->node_count; node++)
            by_number[node] = by_rank[node] = (struct node_key){
                (uintptr_t) order->local_ranks[node], order->sizes[node], node, node};
        for (int rank = order->rank_count - 1; rank >= 0; rank--)
            by_rank[node_of[rank]].sequence = rank;
        qsort(by_number, count, sizeof *by_number, compare_node_keys);
        qsort(by_rank, count, sizeof *by_rank, compare_node_keys);
        for (size_t i = 0; i < count; i++)
            renumbered[by_rank[i].node] = by_number[i].node;
        for (int rank = 0; rank < order->rank_count; rank++)
            order->node[rank] = renumbered[node_of[rank]];
        bm_order_number_local_ranks(order);
    }
    free(by_number);
    free(renumbered);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}

/* Whether a lower bound on the cut leaves room for a gain that is worth a search. */
static bool can_gain(const struct bm_order *order, const struct bm_improvement *improvement)
{
    int largest = 0;
    for (int node = 0; node < order->node_count; node++)
        largest = order->sizes[node] > largest ? order->sizes[node] : largest;
    return bm_cut_lower_bound(improvement->graph, largest) <
           (double) improvement->before.nodes * (1 - BM_LEAST_GAIN);
}

bindmap_status_t bm_improve_nodes(struct bm_order *order, struct bm_improvement *improvement)
{
    const struct bm_graph *graph = improvement->graph;
    bindmap_status_t status = BINDMAP_OK;
    improvement->before = improvement->after = bm_order_cost(order, graph);
    if (!improvement->fit)
        status = bm_grid_recognise(graph, &improvement->grid, &improvement->fit);
    if (status != BINDMAP_OK || !can_gain(order, improvement))
        return status;

    struct search search = {graph,
                            {order->node_count, order->sizes},
                            calloc((size_t) graph->count, sizeof(int)),
                            calloc((size_t) graph->count, sizeof(int)),
                            improvement->before.nodes};
    if (search.best)
        memcpy(search.best, order->node, (size_t) graph->count * sizeof *order->node);
    status =
        search.candidate && search.best ? try_candidates(&search, improvement) : bm_fail_memory();
    improvement->changes_nodes =
        (double) search.best_cut < (double) improvement->before.nodes * (1 - BM_LEAST_GAIN);
    if (status == BINDMAP_OK && improvement->changes_nodes &&
        (status = set_nodes(order, search.best)) == BINDMAP_OK)
        improvement->after = bm_order_cost(order, graph);
    free(search.candidate);
    free(search.best);
    return status;
}
