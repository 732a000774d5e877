/* Match ranks to GPUs, as a minimum-cost flow that is built by successive shortest paths.
 *
 * The graph has a vertex for each cohort and each GPU. An edge from a cohort to a GPU gives the
 * cohort a share of that GPU, and costs their distance. An edge back takes such a share away, and
 * refunds the distance. Each step follows the cheapest path from a cohort to a GPU with room, so it
 * adds one share and may move earlier ones to other GPUs. A greedy choice would not be enough: an
 * unbound rank could take the only GPU that is near a later rank.
 *
 * The first phase gives each rank one GPU. The second gives out the GPUs that are still unused. */
#include "place/device/match.h"

#include <stdbool.h>
#include <stdlib.h>

#include "util/error.h"

/* One more share on a GPU or a rank (LOAD_COST) outweighs any distance. One unit of distance
 * (DISTANCE_COST) outweighs any preference between cohorts. */
#define LOAD_COST ((int64_t) 1 << 44)
#define DISTANCE_COST ((int64_t) 1 << 12)
#define NO_PATH INT64_MAX

struct vertex {
    int64_t cost; /* of the best path to here */
    int from;     /* the GPU before a cohort or the cohort before a GPU; -1 at the start */
    int load;     /* its shares so far */
};

struct flow {
    const struct bm_match *match;
    struct vertex *cohort, *gpu;
};

/* Reach to by an edge of this cost from vertex from, whose number is index, if that is cheaper than
 * the best path so far. Returns whether it is. */
static bool relax(struct vertex *to, const struct vertex *from, int index, int64_t cost)
{
    if (from->cost == NO_PATH || from->cost + cost >= to->cost)
        return false;
    to->cost = from->cost + cost;
    to->from = index;
    return true;
}

/* Find the cheapest path to every GPU with Bellman-Ford. The caller has set the cost of starting at
 * each cohort. */
static void find_paths(const struct flow *flow)
{
    const struct bm_match *match = flow->match;
    for (int g = 0; g < match->gpu_count; g++)
        flow->gpu[g].cost = NO_PATH;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int c = 0, cell = 0; c < match->cohort_count; c++) {
            for (int g = 0; g < match->gpu_count; g++, cell++) {
                if (match->distance[cell] == BM_UNREACHABLE)
                    continue;
                int64_t cost = match->distance[cell] * DISTANCE_COST;
                has_changed |= relax(&flow->gpu[g], &flow->cohort[c], c, cost);
                if (match->shares[cell] > 0)
                    has_changed |= relax(&flow->cohort[c], &flow->gpu[g], g, -cost);
            }
        }
    }
}

/* Return the GPU at which the next path should end, or -1 if none with room can be reached. If
 * capacity is 0 (no limit), that is the GPU with the fewest shares, and of those the cheapest.
 * Otherwise it is the cheapest, and of those the fullest. */
static int best_gpu(const struct flow *flow, int capacity)
{
    int best = -1;
    int64_t least = NO_PATH;
    for (int g = 0; g < flow->match->gpu_count; g++) {
        const struct vertex *gpu = &flow->gpu[g];
        if (gpu->cost == NO_PATH || (capacity && gpu->load >= capacity))
            continue;
        int64_t cost = gpu->cost + (capacity ? 0 : gpu->load * LOAD_COST);
        if (cost < least || (cost == least && gpu->load > flow->gpu[best].load)) {
            best = g;
            least = cost;
        }
    }
    return best;
}

/* Add one share along the cheapest path, which is walked backwards from its GPU. Returns false if
 * there is no path. */
static bool add_share(const struct flow *flow, int capacity)
{
    const struct bm_match *match = flow->match;
    find_paths(flow);
    int g = best_gpu(flow, capacity);
    if (g < 0)
        return false;
    flow->gpu[g].load++;
    for (;;) {
        int c = flow->gpu[g].from;
        match->shares[c * match->gpu_count + g]++;
        if ((g = flow->cohort[c].from) < 0) {
            flow->cohort[c].load++;
            return true;
        }
        match->shares[c * match->gpu_count + g]--;
    }
}

/* Give a GPU to one more rank that has none. Between equally distant cohorts, the one in which the
 * smallest fraction of ranks has a GPU goes first. */
static bool serve_next_rank(const struct flow *flow, int ranks_per_gpu)
{
    for (int c = 0; c < flow->match->cohort_count; c++) {
        struct vertex *cohort = &flow->cohort[c];
        int size = flow->match->size[c];
        cohort->cost = cohort->load < size ? cohort->load * (DISTANCE_COST - 1) / size : NO_PATH;
        cohort->from = -1;
    }
    return add_share(flow, ranks_per_gpu);
}

/* Give out one GPU that no rank has, preferring the cohorts with the fewest GPUs per recipient. */
static bool assign_unused_gpu(const struct flow *flow)
{
    for (int c = 0; c < flow->match->cohort_count; c++) {
        struct vertex *cohort = &flow->cohort[c];
        int recipients = flow->match->recipients[c];
        cohort->cost = recipients ? cohort->load / recipients * LOAD_COST : NO_PATH;
        cohort->from = -1;
    }
    return add_share(flow, 1);
}

bindmap_status_t bm_match_solve(const struct bm_match *match, int ranks_per_gpu, int max_ranks)
{
    struct vertex *vertices =
        calloc((size_t) match->cohort_count + (size_t) match->gpu_count, sizeof *vertices);
    if (!vertices)
        return bm_fail_memory();
    struct flow flow = {match, vertices, vertices + match->cohort_count};
    for (int served = 0; served < max_ranks && serve_next_rank(&flow, ranks_per_gpu);)
        served++;
    for (int c = 0; c < match->cohort_count; c++)
        match->recipients[c] = flow.cohort[c].load;
    while (ranks_per_gpu == 0 && assign_unused_gpu(&flow))
        continue;
    free(vertices);
    return BINDMAP_OK;
}
