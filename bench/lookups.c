/* Makes the same query 1,000 times on a simulated job, for bench/instructions to count.
 *
 *     lookups locality block|round-robin|irregular CORES-APART [derived]
 *     lookups lupid direct|offset|stride|block-stride|lut
 */
#include <string.h>

#include "simulate.h"

enum {
    NODES = 64,
    CALLS = 1000
};

/* Map a rank of the derived map to a rank of the job, in a pattern that needs the given form of
 * rank map. */
static int64_t pick(const void *form, int rank)
{
    return strcmp(form, "offset") == 0   ? rank + 7
           : strcmp(form, "stride") == 0 ? rank * 2
           : strcmp(form, "block-stride") == 0
               ? rank / NODE_RANKS * 2 * NODE_RANKS + rank % NODE_RANKS
           : strcmp(form, "lut") == 0 ? rank ^ rank >> 1
                                      : rank;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    bool is_locality = strcmp(argv[1], "locality") == 0 && argc > 3;
    enum order order = BLOCK;
    while (is_locality && order < IRREGULAR && strcmp(argv[2], order_names[order]) != 0)
        order++;
    struct simulation s = simulation_new(NODES, order);
    bindmap_t *world;
    bindmap_t *part;
    struct bm_rankmap picks;
    check(bm_map_describe(s.nodes, NODES, &world));
    check(bm_rankmap_build(NODES * NODE_RANKS / 2, pick, is_locality ? "block-stride" : argv[2],
                           &picks));
    check(bm_map_select(world, &picks, 0, &part));

    const bindmap_t *map = is_locality && argc == 4 ? world : part;
    int other = is_locality ? bm_map_node_rank(map, 0, (int) strtol(argv[3], NULL, 10)) : 0;
    int64_t sum = 0;
    for (int call = 0; call < CALLS; call++)
        sum += is_locality ? bindmap_locality(map, 0, other) : bindmap_lupid(map, call);
    if (is_locality)
        puts(bindmap_level_name((bindmap_level_t) (sum / CALLS)));
    bindmap_free(&part);
    bindmap_free(&world);
    bm_rankmap_free(&picks);
    simulation_free(&s);
    return 0;
}
