/* Partitions a traffic graph into parts of given sizes with the Scotch library. */
#include "cli/scotch.h"

#include <stdio.h>
#include <stdlib.h>

#include <scotch.h>

#include "util/error.h"

/* Edge weights are scaled to add up to about this, since Scotch sums them in 32 bits. */
#define WEIGHT_SUM (1 << 29)

/* The strategy, in Scotch's own language, is recursive bisection. Each bisection is the better of
 * two multilevel ones: the usual one, and one that goes on coarsening down to a few vertices.
 * Without the second, a tightly connected group in a small graph is never moved as a whole. A final
 * refinement with bal=0 makes the sizes of the parts exact. */
#define MULTILEVEL(vertices)                                                                       \
    "m{vert=" #vertices                                                                            \
    ",low=h{pass=10}f{bal=0.05,move=120},asc=f{bal=0.05,move=120}}f{bal=0,move=120}"
#define STRATEGY "r{job=t,map=t,poli=S,bal=0,sep=(" MULTILEVEL(120) "|" MULTILEVEL(8) ")}"

/* The graph, the sizes of the parts and the result, in Scotch's integer type. All five arrays lie
 * in one allocation, which starts at first. */
struct arrays {
    SCOTCH_Num *first, *peers, *weights, *sizes, *part;
};

static void fill_arrays(const struct bm_graph *graph, struct bm_part_sizes parts,
                        const struct arrays *arrays)
{
    double sum = 0;
    for (size_t i = 0; i < bm_graph_edge_count(graph); i++)
        sum += (double) graph->edges[i].bytes;
    for (size_t i = 0; i < bm_graph_edge_count(graph); i++) {
        arrays->peers[i] = graph->edges[i].peer;
        arrays->weights[i] = 1 + (SCOTCH_Num) ((double) graph->edges[i].bytes / sum * WEIGHT_SUM);
    }
    for (int rank = 0; rank <= graph->count; rank++)
        arrays->first[rank] = (SCOTCH_Num) graph->first[rank];
    for (int i = 0; i < parts.count; i++)
        arrays->sizes[i] = parts.sizes[i];
}

/* One thread and a seed of our own give the same result on every run and every machine. */
static bool map_graph(const struct bm_graph *graph, int part_count, int seed,
                      const struct arrays *arrays)
{
    SCOTCH_Num edges = (SCOTCH_Num) bm_graph_edge_count(graph);
    SCOTCH_Context context;
    SCOTCH_Graph plain, bound;
    SCOTCH_Arch target;
    SCOTCH_Strat strategy;
    if (SCOTCH_contextInit(&context) != 0)
        return false;
    SCOTCH_graphInit(&plain);
    SCOTCH_graphInit(&bound);
    SCOTCH_archInit(&target);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomSeed(seed + 1);
    SCOTCH_randomReset();
    bool failed = SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
                  SCOTCH_contextThreadSpawn(&context, 1, NULL) ||
                  SCOTCH_graphBuild(&plain, 0, graph->count, arrays->first, NULL, NULL, NULL, edges,
                                    arrays->peers, arrays->weights) ||
                  SCOTCH_contextBindGraph(&context, &plain, &bound) ||
                  SCOTCH_archCmpltw(&target, part_count, arrays->sizes) ||
                  SCOTCH_stratGraphMap(&strategy, STRATEGY) ||
                  SCOTCH_graphMap(&bound, &target, &strategy, arrays->part);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&target);
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&plain);
    SCOTCH_contextExit(&context);
    return !failed;
}

static bindmap_status_t partition(const struct bm_graph *graph, struct bm_part_sizes parts,
                                  int seed, int *part)
{
    size_t ranks = (size_t) graph->count, edges = bm_graph_edge_count(graph);
    struct arrays arrays = {
        .first = calloc(2 * (ranks + edges) + 1 + (size_t) parts.count, sizeof(SCOTCH_Num))};
    if (!arrays.first)
        return bm_fail_memory();
    arrays.peers = arrays.first + ranks + 1;
    arrays.weights = arrays.peers + edges;
    arrays.sizes = arrays.weights + edges;
    arrays.part = arrays.sizes + parts.count;
    fill_arrays(graph, parts, &arrays);
    bool is_mapped = map_graph(graph, parts.count, seed, &arrays);
    for (size_t rank = 0; rank < ranks && is_mapped; rank++) {
        part[rank] = (int) arrays.part[rank];
        is_mapped = part[rank] >= 0 && part[rank] < parts.count;
    }
    free(arrays.first);
    return is_mapped ? BINDMAP_OK
                     : bm_fail(BINDMAP_ERR_SYSTEM, "Scotch could not divide the traffic");
}

bm_partitioner *const cli_scotch = partition;
