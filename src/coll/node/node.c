#include "coll/node/node.h"

#include <stdlib.h>

bool bm_ways_init(struct bm_ways *ways, const struct bm_tree *tree)
{
    int size = ways->size = tree->size, self = ways->rank;
    ways->names = calloc(5 * (size_t) size, sizeof(int));
    if (!ways->names)
        return false;
    ways->toward = ways->names + size;
    ways->circle = ways->toward + size;
    ways->place = ways->circle + size;
    ways->grid = ways->place + size;
    ways->width = tree->width;
    ways->circle_size = 0;
    for (int rank = 0; rank < size; rank++) {
        int parent = tree->edge[rank].parent;
        if (rank == self || parent == self)
            ways->toward[rank] = rank;
        else if (rank < self)
            ways->toward[rank] = tree->edge[self].parent;
        else
            ways->toward[rank] = ways->toward[parent];
        if (ways->toward[rank] == rank)
            ways->circle[ways->circle_size++] = rank;
        ways->names[rank] = bm_layout_rank(ways->layout, ways->node, rank);
        ways->place[rank] = tree->edge[rank].place;
        ways->grid[ways->place[rank]] = rank;
    }
    return true;
}

void bm_ways_free(struct bm_ways *ways)
{
    free(ways->names);
}

bool bm_node_init(struct bm_node *node, int capacity)
{
    *node = (struct bm_node){.kernels = bm_kernels_best(),
                             .stream_from = SIZE_MAX,
                             .scratch = aligned_alloc(BM_LINE, BM_PIECE),
                             .streams = calloc((size_t) capacity, sizeof *node->streams),
                             .active = calloc((size_t) capacity, sizeof *node->active)};
    return bm_queues_init(&node->queues, capacity) && node->scratch && node->streams &&
           node->active;
}

bool bm_node_use(struct bm_node *node, const struct bm_ways *ways)
{
    int count = ways->layout->size;
    if (node->part_count < count) {
        /* Only the pages that calls touch cost memory. */
        free(node->ins);
        node->ins = malloc(2 * (size_t) count * sizeof *node->ins);
        node->part_count = node->ins ? count : 0;
        if (!node->ins)
            return false;
    }
    node->outs = node->ins + count;
    node->ways = ways;
    node->queues.rank = ways->rank;
    node->queues.size = ways->size;
    node->queues.names = ways->names;
    node->queues.neighbours = ways->circle;
    node->queues.neighbour_count = ways->circle_size;
    return true;
}

static void free_bundle(struct bm_bundle *bundle)
{
    if (bundle->data)
        free(bundle->data - BM_BUNDLE_GAP);
    *bundle = (struct bm_bundle){0};
}

void bm_node_shrink(struct bm_node *node)
{
    free_bundle(&node->held);
    free_bundle(&node->outbox);
}

void bm_node_free(struct bm_node *node)
{
    bm_node_shrink(node);
    bm_queues_free(&node->queues);
    free(node->ins);
    free(node->active);
    free(node->streams);
    free(node->scratch);
}

char *bm_bundle_grow(struct bm_node *node, struct bm_bundle *bundle, size_t size)
{
    if (bm_queues_have_failed(&node->queues))
        return NULL;
    if (!bundle->data || bundle->size + size > bundle->room) {
        size_t room = (bundle->size + size) / 2 * 3 + BM_PIECE;
        char *memory =
            realloc(bundle->data ? bundle->data - BM_BUNDLE_GAP : NULL, BM_BUNDLE_GAP + room);
        if (!memory) {
            bm_queues_fail(&node->queues, BM_NO_MEMORY);
            return NULL;
        }
        bundle->data = memory + BM_BUNDLE_GAP;
        bundle->room = room;
    }
    bundle->size += size;
    return bundle->data + bundle->size - size;
}
