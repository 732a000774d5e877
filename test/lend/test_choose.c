/* Test the choice of a borrower on described machines of 128 ranks. Each rank has one core, so
 * plain division gives its L3 and its NUMA node. */
#include "lend/choose.h"
#include "place/fixture.h"

enum {
    RANKS = 128
};

static const struct machine {
    const char *description;
    int ranks_per_l3, ranks_per_numa;
} machines[] = {
    {"pack:2 numa:4 l3:2 core:8 pu:1", 8, 16},   {"pack:2 numa:1 l3:1 core:64 pu:1", 64, 64},
    {"pack:1 numa:1 l3:16 core:8 pu:1", 8, 128}, {"pack:2 numa:2 core:32 pu:1", 1, 32},
    {"pack:2 l3:1 numa:4 core:16 pu:1", 16, 16}, /* an L3 that several NUMA nodes share */
};

static bindmap_t *describe(const char *description, const char *cpus, struct bm_lend_rank *ranks)
{
    bindmap_machine_t *machine = machine_with(description, 0, "", "");
    bindmap_t *map = map_of(machine, cpus, 0);
    free(machine);
    for (int i = 0; i < bm_map_size(map); i++)
        ranks[i] =
            (struct bm_lend_rank){bm_map_row(map, i), .cores = bm_map_row(map, i)->cpu_count};
    return map;
}

/* Returns 0 for one L3, 1 for one NUMA node, and 2 for ranks that are further apart. */
static int distance(const struct machine *machine, int a, int b)
{
    return (a / machine->ranks_per_l3 != b / machine->ranks_per_l3) +
           (a / machine->ranks_per_numa != b / machine->ranks_per_numa);
}

static bool has_need(const struct bm_lend_rank *rank)
{
    return rank->threads > 1 + rank->borrowed_cores;
}

static void check_choice(const struct machine *machine, const struct bm_lend_rank *ranks,
                         int lender, int chosen)
{
    int nearest = 2;
    for (int i = 0; i < RANKS; i++)
        if (has_need(&ranks[i]) && distance(machine, lender, i) < nearest)
            nearest = distance(machine, lender, i);
    assert_int_equal(chosen < 0 ? 2 : distance(machine, lender, chosen), nearest);
    assert_true(chosen < 0 || (nearest < 2 && has_need(&ranks[chosen])));
    for (int i = 0; chosen >= 0 && i < RANKS; i++)
        if (distance(machine, lender, i) == nearest)
            assert_true(ranks[i].threads * (1 + ranks[chosen].borrowed_cores) <=
                        ranks[chosen].threads * (1 + ranks[i].borrowed_cores));
}

/* Some ranks are busy, and the others lend one after another, in a random order. */
static void cores_go_to_the_nearest_rank_in_need(void **state)
{
    (void) state;
    char cpus[RANKS * 4] = "0";
    for (int i = 1; i < RANKS; i++)
        snprintf(cpus + strlen(cpus), sizeof cpus - strlen(cpus), ":%d", i);
    uint64_t seed = 1;
    for (const struct machine *machine = machines;
         machine < machines + sizeof machines / sizeof *machines; machine++) {
        struct bm_lend_rank ranks[RANKS];
        bindmap_t *map = describe(machine->description, cpus, ranks);
        int loans = 0, order[RANKS];
        for (int round = 0; round < 100; round++) {
            for (int i = 0; i < RANKS; i++) {
                order[i] = i;
                ranks[i].borrowed_cores = 0;
                ranks[i].threads =
                    random_below(&seed, 2 + round / 4) ? 0 : 1 + random_below(&seed, 6);
            }
            random_shuffle(&seed, order, RANKS);
            for (int i = 0; i < RANKS; i++) {
                if (ranks[order[i]].threads)
                    continue;
                int chosen = bm_lend_choose(ranks, RANKS, order[i]);
                check_choice(machine, ranks, order[i], chosen);
                if (chosen >= 0)
                    loans += ++ranks[chosen].borrowed_cores > 0;
            }
        }
        assert_true(loans > 1000);
        bindmap_free(&map);
    }
}

static void ranks_that_span_numa_nodes_lend_nothing(void **state)
{
    (void) state;
    struct bm_lend_rank ranks[2];
    bindmap_t *map = describe(machines->description, "0-63:64-127", ranks);
    ranks[0].threads = 128;
    assert_int_equal(bm_lend_choose(ranks, 2, 1), -1);
    bindmap_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cores_go_to_the_nearest_rank_in_need),
                                       cmocka_unit_test(ranks_that_span_numa_nodes_lend_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
