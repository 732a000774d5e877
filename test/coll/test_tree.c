/* Tests of the tree of a node's ranks, the node's leaders, and the selection of algorithms. They
 * run on described machines, without an MPI job. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coll/network/members.h"
#include "coll/select/select.h"
#include "coll/select/tree.h"
#include "create/describe.h"
#include "support/machines.h"
#include "support/random.h"
#include "topo/discover.h"

#include <cmocka.h>

/* Return the map of a one-node job. Without a seed, rank r is bound to core r * stride % ranks.
 * With a seed, each rank is bound to a random range of CPUs. */
static bindmap_t *describe(const char *description, int ranks, int stride, uint64_t *seed)
{
    bindmap_machine_t *machine;
    struct bm_masks masks;
    assert_int_equal(bm_discover(description, &machine), BINDMAP_OK);
    assert_int_equal(bm_masks_alloc(ranks, &masks), BINDMAP_OK);
    size_t cpus = (size_t) machine->cpu_count;
    for (int rank = 0; rank < ranks; rank++) {
        size_t first = seed ? below(seed, cpus) : 0,
               end = seed ? first + any_size(seed, cpus) : cpus;
        for (size_t i = first; i < end && i < cpus; i++)
            if (seed || machine->cpu[i].index[BINDMAP_CORE] == rank * stride % ranks)
                hwloc_bitmap_set(masks.mask[rank], (unsigned) machine->cpu[i].os);
    }
    bindmap_t *map;
    assert_int_equal(bm_map_describe_one("node", machine, &masks, 0, &map), BINDMAP_OK);
    bm_masks_free(&masks);
    free(machine);
    return map;
}

/* Return how many edges of the tree join two different objects at level. */
static int crossings(const bindmap_t *map, const struct bm_tree *tree, bindmap_level_t level)
{
    int count = 0;
    for (int rank = 1; rank < tree->size; rank++)
        count +=
            bindmap_index(map, rank, level) != bindmap_index(map, tree->edge[rank].parent, level);
    return count;
}

/* Build the tree of node 0. Check that each parent has a lower rank than its children, and at
 * most BM_TREE_RADIX children at any one level. */
static struct bm_tree *build_valid_tree(const bindmap_t *map)
{
    struct bm_tree *tree;
    assert_int_equal(bm_tree_build(map, 0, &tree), BINDMAP_OK);
    assert_int_equal(tree->size, bindmap_size(map));
    assert_int_equal(tree->edge[0].parent, -1);
    for (int rank = 1; rank < tree->size; rank++) {
        assert_in_range(tree->edge[rank].parent, 0, rank - 1);
        int siblings = 0;
        for (int other = 1; other < tree->size; other++)
            siblings += tree->edge[other].parent == tree->edge[rank].parent &&
                        tree->edge[other].level == tree->edge[rank].level;
        assert_in_range(siblings, 1, BM_TREE_RADIX);
    }
    return tree;
}

/* On 2 packages of 12 L3 caches and 192 cores in all, the tree must have the fewest possible edges
 * between packages and between caches. That holds for ranks in core order and for scattered ones.
 */
static void check_epyc(const char *description)
{
    for (int stride = 1; stride < 100; stride += 96) {
        bindmap_t *map = describe(description, 192, stride, NULL);
        struct bm_tree *tree = build_valid_tree(map);
        assert_int_equal(crossings(map, tree, BINDMAP_PACKAGE), 1);
        assert_int_equal(crossings(map, tree, BINDMAP_L3), 23);
        assert_true(tree->tiers & 1U << BINDMAP_PACKAGE);
        free(tree);
        bindmap_free(&map);
    }
}

static void each_boundary_is_crossed_once(void **state)
{
    (void) state;
    check_epyc("pack:2 l3:12 core:8 pu:2");
}

static int epyc_count;

static void check_if_epyc(const char *path)
{
    if (strstr(path, "/twelve-dies-a-socket.xml") || strstr(path, "2xEpyc-9654.xml")) {
        check_epyc(path);
        epyc_count++;
    }
}

static void dies_and_linux_cpu_numbers_add_no_crossing(void **state)
{
    (void) state;
    for_each_machine(check_if_epyc);
    assert_true(epyc_count > 0);
}

/* The ranks inside an L3 cache must form one subtree, so at most one of them has its parent outside
 * the cache. */
static void spanning_ranks_do_not_split_an_object(void **state)
{
    (void) state;
    uint64_t seed = 0;
    for (int round = 0; round < 30; round++) {
        int ranks = (int) any_size(&seed, 256);
        bindmap_t *map = describe("pack:2 numa:2 l3:3 core:4 pu:2", ranks, 0, &seed);
        struct bm_tree *tree = build_valid_tree(map);
        int edges_out[12] = {0};
        for (int rank = 0; rank < ranks; rank++) {
            int l3 = bindmap_index(map, rank, BINDMAP_L3);
            if (l3 >= 0 && bindmap_index(map, tree->edge[rank].parent, BINDMAP_L3) != l3)
                assert_int_equal(++edges_out[l3], 1);
        }
        free(tree);
        bindmap_free(&map);
    }
}

static void no_rank_of_256_polls_all_others(void **state)
{
    (void) state;
    static const enum bm_collective small[] = {BM_BARRIER,   BM_BCAST,   BM_REDUCE,    BM_ALLREDUCE,
                                               BM_GATHER,    BM_SCATTER, BM_ALLGATHER, BM_ALLTOALL,
                                               BM_ALLTOALLV, BM_SCAN};
    for (int levels = 1; levels <= 4; levels++)
        for (int crowded = 0; crowded < 2; crowded++)
            for (size_t i = 0; i < sizeof small / sizeof *small; i++)
                assert_int_equal(bm_select(NULL, small[i], 1024,
                                           &(struct bm_comm_traits){1, 256, levels, crowded, false},
                                           NULL)
                                     ->algorithm,
                                 BM_ALGORITHM_TREE);
}

/* The leaders of the node's lanes must alternate between local rank 0 and local rank `second`. */
static void assert_leaders(const char *description, int ranks, int second)
{
    bindmap_t *map = describe(description, ranks, 1, NULL);
    struct bm_rankmap all = bm_rankmap_direct(ranks);
    struct bm_members *members;
    assert_int_equal(bm_members_new(map, NULL, &all, 0, &members), BINDMAP_OK);
    for (int lane = 0; lane < BM_LANES; lane++)
        assert_int_equal(bm_members_leader(members, 0, lane), lane % 2 * second);
    bm_members_release(members);
    bindmap_free(&map);
}

static void a_node_has_a_leader_for_each_package_or_nic(void **state)
{
    (void) state;
    assert_leaders("pack:2 l3:2 core:3 pu:1", 12, 6);
    assert_leaders("pack:1 numa:2 core:2 pu:1", 4, 0);
    char path[4096];
    snprintf(path, sizeof path, "%s/test/coll/two-nics.xml",
             getenv("srcdir") ? getenv("srcdir") : "..");
    assert_leaders(path, 4, 2);
}

static void the_selected_rule_fits_and_holds_up_to_its_last_size(void **state)
{
    (void) state;
    struct bm_rule own[] = {{BM_BCAST,
                             {100, 999},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             BM_ALGORITHM_MPI,
                             1,
                             NULL},
                            {BM_ALLTOALL,
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             {0, UINT64_MAX},
                             BM_ALGORITHM_FLAT,
                             2,
                             NULL}};
    struct bm_rules rules = {own, 2};
    uint64_t seed = 0, last;
    for (int round = 0; round < 20000; round++) {
        struct bm_comm_traits traits = {(int) any_size(&seed, 4), 1 + (int) any_size(&seed, 300),
                                        (int) any_size(&seed, 4), below(&seed, 2), below(&seed, 2)};
        enum bm_collective collective = (unsigned) below(&seed, BM_COLLECTIVES);
        uint64_t bytes = any_size(&seed, 1 << 26);
        const struct bm_rule *rule = bm_select(&rules, collective, bytes, &traits, &last);
        assert_true(bm_algorithm_fits(collective, rule->algorithm, traits.nodes));
        assert_int_equal(rule == &own[0], collective == BM_BCAST && bytes >= 100 && bytes <= 999);
        assert_true(last >= bytes && (rule->reason || rule->line));
        assert_ptr_equal(bm_select(&rules, collective, last, &traits, NULL), rule);
        assert_ptr_equal(
            bm_select(&rules, collective, bytes + below(&seed, last - bytes + 1), &traits, NULL),
            rule);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_boundary_is_crossed_once),
        cmocka_unit_test(dies_and_linux_cpu_numbers_add_no_crossing),
        cmocka_unit_test(spanning_ranks_do_not_split_an_object),
        cmocka_unit_test(no_rank_of_256_polls_all_others),
        cmocka_unit_test(a_node_has_a_leader_for_each_package_or_nic),
        cmocka_unit_test(the_selected_rule_fits_and_holds_up_to_its_last_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
