/* Gather, scatter and all-to-all for many ranks, of which none hears from every other. */
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"

static void pack(struct bm_node *node, const struct bm_task *task)
{
    bm_bundle_pack(node, task,
                   bm_bundle_limit(node->routing->layout, task->flow, node->queues.size));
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
static int relay_of(const struct bm_routing *routing, int row, int to)
{
    int first = row * routing->width, length = routing->size - first;
    return routing->grid[first + routing->place[to] % routing->width % length];
}

static int row_of(const struct bm_routing *routing, int rank)
{
    return routing->place[rank] / routing->width;
}

static int next_hop_in_row(const void *context, int to)
{
    const struct bm_routing *routing = context;
    int hop = relay_of(routing, row_of(routing, routing->rank), to);
    return hop == routing->rank ? -1 : hop;
}

static int next_hop_in_column(const void *context, int to)
{
    return to == ((const struct bm_routing *) context)->rank ? -1 : to;
}

void bm_tree_alltoall(struct bm_node *node, const struct bm_task *task)
{
    const struct bm_routing *routing = node->routing;
    int self = routing->rank, row = row_of(routing, self);
    pack(node, task);
    for (int rank = 0; rank < routing->size; rank++) {
        struct bm_stream *stream = &node->streams[rank];
        stream->is_sending = stream->is_receiving = rank != self && row_of(routing, rank) == row;
    }
    bm_bundle_swap(node, next_hop_in_row, routing, false);
    bm_queues_next_phase(&node->queues);
    for (int rank = 0; rank < routing->size; rank++) {
        int other = row_of(routing, rank);
        node->streams[rank].is_sending = other != row && relay_of(routing, row, rank) == self;
        node->streams[rank].is_receiving = other != row && relay_of(routing, other, self) == rank;
    }
    bm_bundle_swap(node, next_hop_in_column, routing, false);
    bm_queues_next_phase(&node->queues);
    bm_bundle_unpack(node, task);
}
