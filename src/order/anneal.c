#include "order/anneal.h"

#define MOST_STEPS_FOR_EACH_RANK 4000

static uint32_t draw(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t) ((*state >> 32) * limit >> 32);
}

static int draw_peer(const struct bm_graph *graph, uint64_t *state, int rank)
{
    size_t count = graph->first[rank + 1] - graph->first[rank];
    return count ? graph->edges[graph->first[rank] + draw(state, count)].peer : rank;
}

/* What the cut grows by, at rank's edges, if it changes places with other. */
static int64_t loss_at(const struct bm_graph *graph, const int *part, int rank, int other)
{
    int64_t loss = 0;
    BM_FOR_EDGES (edge, graph, rank)
        if (edge->peer != other)
            loss += edge->bytes *
                    ((part[edge->peer] == part[rank]) - (part[edge->peer] == part[other]));
    return loss;
}

void bm_anneal(const struct bm_graph *graph, double heat, int64_t effort, int *part)
{
    int64_t edges = (int64_t) bm_graph_edge_count(graph), cut_edges = 1;
    int64_t sweeps =
        effort / edges < MOST_STEPS_FOR_EACH_RANK ? effort / edges : MOST_STEPS_FOR_EACH_RANK;
    for (int rank = 0; rank < graph->count; rank++)
        BM_FOR_EDGES (edge, graph, rank)
            cut_edges += part[edge->peer] != part[rank];
    double start = heat * 2 * (double) bm_graph_cut(graph, part) / (double) cut_edges;

    uint64_t state = 1;
    for (int64_t left = sweeps; left > 0; left--) {
        double allowed = start * (double) left / (double) sweeps;
        for (int rank = 0; rank < graph->count; rank++) {
            int other = draw_peer(graph, &state, rank);
            if (part[other] == part[rank])
                continue;
            for (uint32_t hops = draw(&state, 4); hops > 0; hops--)
                other = draw_peer(graph, &state, other);
            if (part[other] == part[rank])
                continue;
            double luck = (draw(&state, 1024) + 1) / 1024.0;
            if ((double) (loss_at(graph, part, rank, other) + loss_at(graph, part, other, rank)) >
                allowed * luck * luck * luck * luck)
                continue;
            int kept = part[rank];
            part[rank] = part[other];
            part[other] = kept;
        }
    }
}
