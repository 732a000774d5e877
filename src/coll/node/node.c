#include "coll/node/node.h"

#include <stdlib.h>

static void find_ways(struct bm_team *team, const struct bm_tree *tree, int self)
{
    int count = 0;
    for (int rank = 0; rank < tree->size; rank++) {
        int parent = tree->edge[rank].parent;
        if (rank == self || parent == self)
            team->toward[rank] = rank;
        else if (rank < self)
            team->toward[rank] = tree->edge[self].parent;
        else
            team->toward[rank] = team->toward[parent];
        if (team->toward[rank] == rank)
            team->circle[count++] = rank;
    }
    team->ring.neighbours = team->circle;
    team->ring.neighbour_count = count;
}

bool bm_team_init(struct bm_team *team, const struct bm_tree *tree, int rank,
                  struct bm_waiter waiter)
{
    size_t size = (size_t) tree->size;
    *team = (struct bm_team){.kernels = bm_kernels_best(),
                             .stream_from = SIZE_MAX,
                             .toward = calloc(size, sizeof(int)),
                             .circle = calloc(size, sizeof(int)),
                             .scratch = aligned_alloc(BM_LINE, BM_PIECE)};
    if (!team->toward || !team->circle || !team->scratch ||
        !bm_ring_init(&team->ring, rank, tree->size, waiter))
        return false;
    find_ways(team, tree, rank);
    return true;
}

void bm_team_free(struct bm_team *team)
{
    bm_ring_free(&team->ring);
    free(team->scratch);
    free(team->circle);
    free(team->toward);
}
