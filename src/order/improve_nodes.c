/* Which ranks share a node: the best of a tiling, a partition and the present order, each refined.
 */
#include <stdlib.h>
#include <string.h>

#include "order/anneal.h"
#include "order/improve.h"
#include "order/tiling.h"
#include "util/error.h"

#define TILING_EFFORT (1 << 21)

/* A small graph is partitioned several times, up to this many edges in all. */
#define PARTITION_EFFORT (1 << 18)
#define MOST_ATTEMPTS 16
#define ANNEALING_EFFORT (1 << 25)

struct contest {
    const struct bm_graph *graph;
    struct bm_part_sizes parts;
    int *tried, *best; /* the node of each rank */
    int64_t least;
};

static void judge(struct contest *contest)
{
    int64_t cut = bm_graph_cut(contest->graph, contest->tried);
    if (cut >= contest->least)
        return;
    int *loser = contest->best;
    contest->best = contest->tried;
    contest->tried = loser;
    contest->least = cut;
}

static bindmap_status_t refine_and_judge(struct contest *contest)
{
    bindmap_status_t status = bm_partition_refine(contest->graph, contest->parts, contest->tried);
    if (status == BINDMAP_OK)
        judge(contest);
    return status;
}

static int size_of_node(const void *sizes, int node)
{
    return ((const int *) sizes)[node];
}

static bindmap_status_t try_tiles(struct contest *contest, const struct bm_grid *grid,
                                  bool *has_boxes)
{
    struct bm_node_sizes nodes = {contest->parts.count, size_of_node, contest->parts.sizes};
    struct bm_tiling tiling = bm_tiling_choose(grid, &nodes, TILING_EFFORT);
    *has_boxes = tiling.has_boxes;
    for (int node = 0, position = 0; node < nodes.count; node++)
        for (int local = 0; local < contest->parts.sizes[node]; local++)
            contest->tried[bm_tiling_cell(grid, &tiling, position++)] = node;
    return refine_and_judge(contest);
}

static bindmap_status_t try_partition(struct contest *contest, bm_partitioner *partitioner)
{
    size_t attempts = 1 + PARTITION_EFFORT / bm_graph_edge_count(contest->graph);
    bindmap_status_t status =
        bm_partition(contest->graph, contest->parts, partitioner,
                     attempts < MOST_ATTEMPTS ? (int) attempts : MOST_ATTEMPTS, contest->tried);
    if (status == BINDMAP_OK)
        judge(contest);
    return status;
}

static bindmap_status_t hold_contest(struct contest *contest,
                                     const struct bm_improvement *improvement)
{
    enum bm_grid_fit fit = improvement->fit;
    bool has_boxes = false, is_large = bm_graph_edge_count(contest->graph) > PARTITION_EFFORT;
    bindmap_status_t status = fit ? try_tiles(contest, &improvement->grid, &has_boxes) : BINDMAP_OK;
    /* A partition of a true grid can beat only ragged tiles, and by little. */
    if (status != BINDMAP_OK || (fit == BM_FIT_EXACT && (has_boxes || is_large)))
        return status;
    if (improvement->partitioner || !fit)
        status = try_partition(contest, improvement->partitioner);
    /* The hot round can lead to quite another order, and the cool one smooths the best. */
    for (int round = 0; round < 2 && status == BINDMAP_OK && contest->least > 0; round++) {
        memcpy(contest->tried, contest->best, (size_t) contest->graph->count * sizeof(int));
        if (!is_large)
            bm_anneal(contest->graph, round == 0 ? 10 : 2, ANNEALING_EFFORT, contest->tried);
        status = refine_and_judge(contest);
    }
    return status;
}

/* ---- Numbering ---- */

struct label {
    uintptr_t local_ranks;
    int size, turn, node;
};

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left, *b = right;
    if (a->local_ranks != b->local_ranks)
        return a->local_ranks < b->local_ranks ? -1 : 1;
    return a->size != b->size ? a->size - b->size : a->turn - b->turn;
}

/* Take the nodes in node_of, with those that are alike renumbered in order of their lowest rank. */
static bindmap_status_t adopt(struct bm_order *order, const int *node_of)
{
    size_t count = (size_t) order->node_count;
    struct label *by_number = calloc(2 * count, sizeof *by_number), *by_rank = by_number + count;
    int *renumbered = calloc(count, sizeof *renumbered);
    bool has_memory = by_number && renumbered;
    if (has_memory) {
        for (int node = 0; node < order->node_count; node++)
            by_number[node] = by_rank[node] = (struct label){(uintptr_t) order->local_ranks[node],
                                                             order->sizes[node], node, node};
        for (int rank = order->rank_count - 1; rank >= 0; rank--)
            by_rank[node_of[rank]].turn = rank;
        qsort(by_number, count, sizeof *by_number, compare_labels);
        qsort(by_rank, count, sizeof *by_rank, compare_labels);
        for (size_t i = 0; i < count; i++)
            renumbered[by_rank[i].node] = by_number[i].node;
        for (int rank = 0; rank < order->rank_count; rank++)
            order->node[rank] = renumbered[node_of[rank]];
        bm_order_fill_nodes(order);
    }
    free(by_number);
    free(renumbered);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}

static bool can_gain(const struct bm_order *order, const struct bm_improvement *improvement)
{
    int largest = 0;
    for (int node = 0; node < order->node_count; node++)
        largest = order->sizes[node] > largest ? order->sizes[node] : largest;
    return bm_partition_bound(improvement->graph, largest) <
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

    struct contest contest = {graph,
                              {order->node_count, order->sizes},
                              calloc((size_t) graph->count, sizeof(int)),
                              calloc((size_t) graph->count, sizeof(int)),
                              improvement->before.nodes};
    if (contest.best)
        memcpy(contest.best, order->node, (size_t) graph->count * sizeof *order->node);
    status = contest.tried && contest.best ? hold_contest(&contest, improvement) : bm_fail_memory();
    improvement->changes_nodes =
        (double) contest.least < (double) improvement->before.nodes * (1 - BM_LEAST_GAIN);
    if (status == BINDMAP_OK && improvement->changes_nodes &&
        (status = adopt(order, contest.best)) == BINDMAP_OK)
        improvement->after = bm_order_cost(order, graph);
    free(contest.tried);
    free(contest.best);
    return status;
}
