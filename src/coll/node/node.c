/* Allocates and frees a rank's routing tables, its state for the algorithms, and its bundles. */
#include "coll/node/node.h"

#include <stdlib.h>

bool bm_routing_init(struct bm_routing *routing, const struct bm_tree *tree)
{
    int size = routing->size = tree->size, self = routing->rank;
    routing->comm_ranks = calloc(5 * (size_t) size, sizeof(int));
    if (!routing->comm_ranks)
        return false;
    routing->next_hop = routing->comm_ranks + size;
    routing->neighbours = routing->next_hop + size;
    routing->place = routing->neighbours + size;
    routing->grid = routing->place + size;
    routing->width = tree->width;
    routing->neighbour_count = 0;
    /* A parent is always a lower rank than its children. So every lower rank is reached through
     * this rank's parent, and a higher rank that is not a child is reached as its own parent is. */
    for (int rank = 0; rank < size; rank++) {
        int parent = tree->edge[rank].parent;
        if (rank == self || parent == self)
            routing->next_hop[rank] = rank;
        else if (rank < self)
            routing->next_hop[rank] = tree->edge[self].parent;
        else
            routing->next_hop[rank] = routing->next_hop[parent];
        if (routing->next_hop[rank] == rank)
            routing->neighbours[routing->neighbour_count++] = rank;
        routing->comm_ranks[rank] = bm_layout_rank(routing->layout, routing->node, rank);
        routing->place[rank] = tree->edge[rank].place;
        routing->grid[routing->place[rank]] = rank;
    }
    return true;
}

void bm_routing_free(struct bm_routing *routing)
{
    free(routing->comm_ranks);
}

bool bm_node_init(struct bm_node *node, int capacity)
{
    *node = (struct bm_node){.kernels = bm_kernels_best(SIZE_MAX),
                             .stream_from = SIZE_MAX,
                             .scratch = aligned_alloc(BM_LINE, BM_CHUNK),
                             .streams = calloc((size_t) capacity, sizeof *node->streams),
                             .active_peers = calloc((size_t) capacity, sizeof *node->active_peers)};
    return bm_queues_init(&node->queues, capacity) && node->scratch && node->streams &&
           node->active_peers;
}

bool bm_node_use(struct bm_node *node, const struct bm_routing *routing)
{
    int count = routing->layout->size;
    if (node->list_capacity < count) {
        /* These lists can be long, but only the pages that calls touch cost memory. */
        free(node->ins);
        node->ins = malloc(2 * (size_t) count * sizeof *node->ins);
        node->list_capacity = node->ins ? count : 0;
        if (!node->ins)
            return false;
    }
    node->outs = node->ins + count;
    node->routing = routing;
    node->queues.rank = routing->rank;
    node->queues.size = routing->size;
    node->queues.comm_ranks = routing->comm_ranks;
    node->queues.neighbours = routing->neighbours;
    node->queues.neighbour_count = routing->neighbour_count;
    return true;
}

static void free_bundle(struct bm_bundle *bundle)
{
    if (bundle->data)
        free(bundle->data - BM_HEADER_ROOM);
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
    free(node->active_peers);
    free(node->streams);
    free(node->scratch);
}

void *bm_allocate(struct bm_queues *queues, size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory)
        bm_queues_fail(queues, BM_NO_MEMORY);
    return memory;
}

char *bm_bundle_grow(struct bm_node *node, struct bm_bundle *bundle, size_t size)
{
    if (bm_queues_have_failed(&node->queues))
        return NULL;
    if (!bundle->data || bundle->size + size > bundle->room) {
        size_t room = (bundle->size + size) / 2 * 3 + BM_CHUNK;
        char *memory =
            realloc(bundle->data ? bundle->data - BM_HEADER_ROOM : NULL, BM_HEADER_ROOM + room);
        if (!memory) {
            bm_queues_fail(&node->queues, BM_NO_MEMORY);
            return NULL;
        }
        bundle->data = memory + BM_HEADER_ROOM;
        bundle->room = room;
    }
    bundle->size += size;
    return bundle->data + bundle->size - size;
}

char *bm_fill_outbox(struct bm_node *node, const void *data, size_t size)
{
    node->outbox.size = 0;
    char *start = bm_bundle_grow(node, &node->outbox, size);
    return start && data ? memcpy(start, data, size) : start;
}
