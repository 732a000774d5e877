/* A minimum-cost flow by successive shortest paths. Each step makes one more grant, and may move
 * earlier ones from GPU to GPU to make room. A greedy choice is not enough: an unbound rank would
 * take the only GPU that is near a later one. */
#include "place/device/match.h"

#include <stdbool.h>
#include <stdlib.h>

#include "util/error.h"

/* Evenness outweighs any distance, and distance any preference between cohorts. */
#define LOAD_COST ((int64_t) 1 << 44)
#define DISTANCE_COST ((int64_t) 1 << 12)
#define NO_PATH INT64_MAX

struct vertex {
    int64_t cost; /* of the best path to here */
    int from;     /* the GPU before a cohort or the cohort before a GPU; -1 at the start */
    int load;     /* grants so far */
};

struct flow {
    const struct bm_match *match;
    struct vertex *cohort, *gpu;
};

static bool relax(struct vertex *to, const struct vertex *from, int index, int64_t cost)
{
    if (from->cost == NO_PATH || from->cost + cost >= to->cost)
        return false;
    to->cost = from->cost + cost;
    to->from = index;
    return true;
}

/* Bellman-Ford, from the costs that the caller has given the cohorts. */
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

/* The best GPU with room, or -1. With no capacity set, the emptiest is best; with one, the
 * nearest, and of those the fullest. */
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
