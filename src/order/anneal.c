/* Improve a partition by simulated annealing, with swaps that keep the size of every part.
 *
 * Each sweep visits every rank and picks one of its peers at random. If the peer is in another
 * part, a random walk of up to three more edges leads to the partner for a swap. The swap is made
 * unless it raises the cut by more than a random fraction, mostly small, of a threshold. The
 * threshold falls linearly from sweep to sweep. Accepting some bad swaps lets the search leave a
 * local minimum, where bm_partition_refine would stop. */
#include "order/anneal.h"

#define MAX_SWEEPS 4000

/* Return a pseudo-random number below limit. The generator is a private linear congruential one, so
 * the result is the same on every system. */
static uint32_t random_below(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t) ((*state >> 32) * limit >> 32);
}

static int random_peer(const struct bm_graph *graph, uint64_t *state, int rank)
{
    size_t count = graph->first[rank + 1] - graph->first[rank];
    return count ? graph->edges[graph->first[rank] + random_below(state, count)].peer : rank;
}

/* Return how much the cut grows at the edges of rank if it swaps parts with other. */
static int64_t cut_increase(const struct bm_graph *graph, const int *part, int rank, int other)
{
    int64_t loss = 0;
    BM_FOR_EDGES (edge, graph, rank)
        if (edge->peer != other)
            loss += edge->bytes *
                    ((part[edge->peer] == part[rank]) - (part[edge->peer] == part[other]));
    return loss;
}

void bm_anneal(const struct bm_graph *graph, double temperature, int64_t effort, int *part)
{
    int64_t edges = (int64_t) bm_graph_edge_count(graph), cut_edges = 1;
    int64_t sweeps = effort / edges < MAX_SWEEPS ? effort / edges : MAX_SWEEPS;
    for (int rank = 0; rank < graph->count; rank++)
        BM_FOR_EDGES (edge, graph, rank)
            cut_edges += part[edge->peer] != part[rank];
    double start = temperature * 2 * (double) bm_graph_cut(graph, part) / (double) cut_edges;

    uint64_t state = 1;
    for (int64_t left = sweeps; left > 0; left--) {
        double threshold = start * (double) left / (double) sweeps;
        for (int rank = 0; rank < graph->count; rank++) {
            int other = random_peer(graph, &state, rank);
            if (part[other] == part[rank])
                continue;
            for (uint32_t hops = random_below(&state, 4); hops > 0; hops--)
                other = random_peer(graph, &state, other);
            if (part[other] == part[rank])
                continue;
            double uniform = (random_below(&state, 1024) + 1) / 1024.0;
            if ((double) (cut_increase(graph, part, rank, other) +
                          cut_increase(graph, part, other, rank)) >
                threshold * uniform * uniform * uniform * uniform)
                continue;
            int kept = part[rank];
            part[rank] = part[other];
            part[other] = kept;
        }
    }
}
