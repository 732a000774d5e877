/* Gather, scatter and all-to-all for many ranks, of which none hears from every other. */
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"

static void pack(struct bm_node *node, const struct bm_task *task)
{
    bm_bundle_pack(node, task, bm_bundle_limit(node->ways->layout, task->flow, node->queues.size));
}

void bm_tree_gather(struct bm_node *node, const struct bm_task *task)
{
    pack(node, task);
    bm_bundle_up(node, task->root);
    bm_bundle_unpack(node, task);
}

void bm_tree_scatter(struct bm_node *node, const struct bm_task *task)
{
    pack(node, task);
    bm_bundle_down(node, task->root);
    bm_bundle_unpack(node, task);
}

/* The top of a tree would handle every block of an all-to-all. So the ranks form a grid: a block
 * moves along its row, which is near, and then once along a column. */

/* The rank in a row that passes blocks on to a rank. The last row can be short. */
static int go_between(const struct bm_ways *ways, int row, int to)
{
    int first = row * ways->width, length = ways->size - first;
    return ways->grid[first + ways->place[to] % ways->width % length];
}

static int row_of(const struct bm_ways *ways, int rank)
{
    return ways->place[rank] / ways->width;
}

static int stop_in_row(const void *context, int to)
{
    const struct bm_ways *ways = context;
    int stop = go_between(ways, row_of(ways, ways->rank), to);
    return stop == ways->rank ? -1 : stop;
}

static int last_stop(const void *context, int to)
{
    return to == ((const struct bm_ways *) context)->rank ? -1 : to;
}

void bm_tree_alltoall(struct bm_node *node, const struct bm_task *task)
{
    const struct bm_ways *ways = node->ways;
    int self = ways->rank, row = row_of(ways, self);
    pack(node, task);
    for (int rank = 0; rank < ways->size; rank++) {
        struct bm_stream *stream = &node->streams[rank];
        stream->is_sending = stream->is_getting = rank != self && row_of(ways, rank) == row;
    }
    bm_bundle_swap(node, stop_in_row, ways, false);
    bm_queues_next_phase(&node->queues);
    for (int rank = 0; rank < ways->size; rank++) {
        int other = row_of(ways, rank);
        node->streams[rank].is_sending = other != row && go_between(ways, row, rank) == self;
        node->streams[rank].is_getting = other != row && go_between(ways, other, self) == rank;
    }
    bm_bundle_swap(node, last_stop, ways, false);
    bm_queues_next_phase(&node->queues);
    bm_bundle_unpack(node, task);
}
