/* Gather, scatter and all-to-all for many ranks, in which no rank has to read a post from every
 * other.
 *
 * Short blocks travel in bundles (see bundle.h): up the tree in a gather, down the tree in a
 * scatter, and through a grid in an all-to-all. Long blocks then go straight to their receivers. */
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"

void bm_tree_gather_or_scatter(struct bm_node *node, const struct bm_task *task)
{
    bm_bundle_pack(node, task, true);
    (task->flow == BM_FLOW_ALL_TO_ROOT ? bm_bundle_up : bm_bundle_down)(node, task->root);
    bm_bundle_unpack(node, task);
}

/* The all-to-all does not use the tree, whose top would have to handle every block. The ranks form
 * a grid instead, in which each row holds ranks that are close to each other. In the first phase a
 * block moves within its sender's row to the column of its receiver. In the second phase it moves
 * along that column to the receiver. */

/* The rank in row that passes blocks on to the rank to. It is the one in the same column, except
 * that columns wrap round in a last row that is short. */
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

void bm_tree_alltoall(struct bm_node *node, const struct bm_task *task)
{
    const struct bm_routing *routing = node->routing;
    int self = routing->rank, row = row_of(routing, self);
    bm_bundle_pack(node, task, true);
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
    bm_bundle_swap(node, bm_hop_to_receiver, routing, false);
    bm_queues_next_phase(&node->queues);
    bm_bundle_unpack(node, task);
}
