/* Tests of how a map finds each rank's node and local rank, and of what maps share. */
#include "create/groups.h"
#include "support/unit.h"

enum {
    MAX_RANKS = 64
};

/* Build a layout from each rank's node, and compare its answers with that array. With is_formula,
 * the layout must also need no table. */
static void check_layout(const int *node_of, int size, int node_count, bool is_formula)
{
    struct bm_layout *layout;
    assert_ok(bm_layout_build(node_of, size, node_count, &layout));
    assert_true(bm_layout_is_valid(layout, bm_layout_size(layout)));
    assert_true(!is_formula || bm_layout_size(layout) == sizeof *layout);
    int seen[MAX_RANKS] = {0};
    for (int rank = 0; rank < size; rank++) {
        struct bm_location location = bm_layout_locate(layout, rank);
        assert_same(location.node, node_of[rank]);
        assert_same(location.local, seen[location.node]++);
        assert_same(bm_layout_rank(layout, location.node, location.local), rank);
    }
    for (int node = 0; node < node_count; node++)
        assert_same(bm_layout_node_size(layout, node), seen[node]);
    free(layout);
}

static void blocks_and_round_robin_take_constant_space(void **state)
{
    (void) state;
    int node_of[MAX_RANKS];
    for (int size = 1; size <= MAX_RANKS; size++) {
        for (int nodes = 1; nodes <= size; nodes++) {
            for (int block = 1; (nodes - 1) * block < size && block <= size; block++) {
                for (int rank = 0; rank < size; rank++)
                    node_of[rank] = rank / block % nodes;
                check_layout(node_of, size, nodes, true);
            }
            for (int node = 0, rank = 0; node < nodes; node++)
                for (int left = size / nodes + (node < size % nodes); left > 0; left--)
                    node_of[rank++] = node;
            check_layout(node_of, size, nodes, true);
        }
    }
}

static void random_layouts_locate_every_rank(void **state)
{
    (void) state;
    int node_of[MAX_RANKS];
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        int size = 1 + random_below(&seed, round % 2 ? 8 : MAX_RANKS);
        int nodes = 0;
        for (int rank = 0; rank < size; rank++) {
            node_of[rank] = random_below(&seed, nodes + 1);
            nodes += node_of[rank] == nodes;
        }
        check_layout(node_of, size, nodes, false);
    }
}

static void only_identical_nodes_share_a_bind_map(void **state)
{
    (void) state;
    bindmap_machine_t *big = machine_of("pack:2 core:2 pu:1");
    bindmap_machine_t *twin = machine_of("pack:2 core:2 pu:1");
    bindmap_machine_t *small = machine_of("pack:1 core:4 pu:1");
    struct bm_masks masks;
    assert_ok(bm_masks_parse("0:3", &masks));
    struct bm_described_node nodes[] = {
        {"a", big, 0, 2, (int[]){0, 5}, masks.mask, NULL},
        {"b", small, 0, 2, (int[]){1, 2}, masks.mask, NULL},
        {"c", twin, 0, 2, (int[]){3, 4}, masks.mask, NULL},
    };
    bindmap_t *map;
    assert_ok(bm_map_describe(nodes, 3, &map));
    assert_ptr_equal(bm_map_bind_map(map, 0), bm_map_bind_map(map, 2));
    assert_ptr_not_equal(bindmap_machine(map, 0), bindmap_machine(map, 1));
    assert_same(bindmap_locality(map, 0, 1), BINDMAP_REMOTE);
    assert_same(bindmap_locality(map, 1, 2), BINDMAP_NUMA);
    assert_same(bindmap_index(map, 5, BINDMAP_PACKAGE), 1);
    assert_same(bindmap_index(map, 2, BINDMAP_PACKAGE), 0);

    bindmap_t *part = part_of(map, (int[]){4, 5, 3, 2, 0}, 5);
    bindmap_free(&map);
    int ranks[2];
    assert_string_equal(bindmap_node_name(part, 0), "c");
    assert_same(bindmap_node_ranks(part, 1, ranks, 2), 2);
    assert_memory_equal(ranks, ((int[]){1, 4}), sizeof ranks);
    assert_same(bindmap_object_ranks(part, 1, BINDMAP_PACKAGE, 0, ranks, 2), 1);
    assert_same(ranks[0], 4);
    assert_same(bindmap_node_leader(part, 2), 3);
    bindmap_free(&part);

    nodes[2].ranks = (int[]){3, 5};
    assert_same(bm_map_describe(nodes, 3, &map), BINDMAP_ERR_INPUT);
    bm_masks_free(&masks);
    free(small);
    free(twin);
    free(big);
}

static void a_rank_across_a_boundary_is_in_no_group(void **state)
{
    (void) state;
    bindmap_t *map = map_of("pack:1 l3:2 core:8 pu:1", "0-2:3-5:6-8:9-11:12-14", 1);
    int expected[] = {0, 0, -1, 3, 3};
    for (int rank = 0; rank < 5; rank++) {
        assert_same(bm_group_at(map, rank, BINDMAP_L3), expected[rank]);
        assert_same(bm_group_at(map, rank, BINDMAP_PACKAGE), 0);
    }
    assert_same(bm_dividing_level(map), BINDMAP_L3);
    bindmap_free(&map);
}

static void a_duplicate_shares_its_lut(void **state)
{
    (void) state;
    bindmap_t *world = map_of("core:8 pu:1", "0:1:2:3", 2);
    bindmap_t *odd = part_of(world, (int[]){5, 0, 1, 7, 2}, 5);
    bindmap_t *dup = part_of(odd, (int[]){0, 1, 2, 3, 4}, 5);
    bindmap_form_t form;
    size_t bytes;
    assert_ok(bindmap_form(dup, &form, &bytes));
    assert_same(form, BINDMAP_FORM_LUT);
    assert_same(bytes, sizeof(struct bm_rankmap) + 5 * sizeof(int32_t));
    assert_ptr_equal(dup->lupids.entries, odd->lupids.entries);
    assert_ptr_equal(dup->layout, odd->layout);
    bindmap_free(&odd);
    bindmap_upid_t upid;
    assert_ok(bindmap_upid(dup, 3, &upid));
    assert_same(bindmap_upid_rank(world, &upid), 7);
    assert_same(bindmap_lupid(dup, 3), bindmap_lupid(world, 7));
    assert_ok(bindmap_upid(world, 3, &upid));
    assert_same(bindmap_upid_rank(dup, &upid), BINDMAP_ABSENT);
    bindmap_free(&dup);
    bindmap_free(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_round_robin_take_constant_space),
        cmocka_unit_test(random_layouts_locate_every_rank),
        cmocka_unit_test(only_identical_nodes_share_a_bind_map),
        cmocka_unit_test(a_rank_across_a_boundary_is_in_no_group),
        cmocka_unit_test(a_duplicate_shares_its_lut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
