#include "coll/node/node.h"

#include <stdlib.h>

static void find_ways(struct bm_node *node, const struct bm_tree *tree, int self)
{
    int count = 0;
    for (int rank = 0; rank < tree->size; rank++) {
        int parent = tree->edge[rank].parent;
        if (rank == self || parent == self)
            node->toward[rank] = rank;
        else if (rank < self)
            node->toward[rank] = tree->edge[self].parent;
        else
            node->toward[rank] = node->toward[parent];
        if (node->toward[rank] == rank)
            node->circle[count++] = rank;
    }
    node->ring.neighbours = node->circle;
    node->ring.neighbour_count = count;
}

bool bm_node_init(struct bm_node *node, const struct bm_tree *tree, int rank,
                  struct bm_waiter waiter)
{
    size_t size = (size_t) tree->size;
    *node = (struct bm_node){.kernels = bm_kernels_best(),
                             .stream_from = SIZE_MAX,
                             .toward = calloc(size, sizeof(int)),
                             .circle = calloc(size, sizeof(int)),
                             .scratch = aligned_alloc(BM_LINE, BM_PIECE)};
    if (!node->toward || !node->circle || !node->scratch ||
        !bm_ring_init(&node->ring, rank, tree->size, waiter))
        return false;
    find_ways(node, tree, rank);
    return true;
}

void bm_node_free(struct bm_node *node)
{
    bm_ring_free(&node->ring);
    free(node->scratch);
    free(node->circle);
    free(node->toward);
}
