/* Tests of bindmap_cart_rank and of the tilings behind it. They count the neighbours that an order
 * separates on plain arrays, and compare a tiling with every tiling by equal boxes. */
#include "order/tiling.h"
#include "support/unit.h"

#define MAX_RANKS 4096

struct shape {
    int ndims;
    int dims[4], periods[4];
};

static int size_of(const struct shape *shape)
{
    int size = 1;
    for (int a = 0; a < shape->ndims; a++)
        size *= shape->dims[a];
    return size;
}

/* Return how many pairs of neighbouring cells are in different groups. */
static int count_apart(const struct shape *shape, const int *group_of)
{
    int apart = 0, size = size_of(shape);
    for (int a = shape->ndims - 1, stride = 1; a >= 0; stride *= shape->dims[a--]) {
        for (int cell = 0; cell < size; cell++) {
            int x = cell / stride % shape->dims[a], next = (x + 1) % shape->dims[a];
            if (next > x || shape->periods[a])
                apart += group_of[cell] != group_of[cell + (next - x) * stride];
        }
    }
    return apart;
}

/* Return the map of a job with each rank on the node that node_of names. Local rank i has CPU i. */
static bindmap_t *map_with(const char *description, const int *node_of, int size)
{
    static int ranks[MAX_RANKS];
    static struct bm_described_node nodes[MAX_RANKS];
    bindmap_machine_t *machine = machine_of(description);
    struct bm_masks masks;
    assert_ok(bm_masks_alloc(machine->cpu_count, &masks));
    for (int i = 0; i < masks.count; i++)
        hwloc_bitmap_set(masks.mask[i], (unsigned) i);
    int count = 0;
    for (int used = 0; used < size; used += nodes[count++].rank_count) {
        nodes[count] =
            (struct bm_described_node){"node", machine, .ranks = ranks + used, .masks = masks.mask};
        for (int rank = 0; rank < size; rank++)
            if (node_of[rank] == count)
                ranks[used + nodes[count].rank_count++] = rank;
    }
    bindmap_t *map = NULL;
    assert_ok(bm_map_describe(nodes, count, &map));
    bm_masks_free(&masks);
    free(machine);
    return map;
}

/* Call bindmap_cart_rank for every rank, and check that each cell is taken once. Return the rank in
 * each cell, in an array that the next call reuses. */
static const int *reorder(const bindmap_t *map, const struct shape *shape)
{
    static int rank_in[MAX_RANKS];
    int size = size_of(shape);
    memset(rank_in, -1, sizeof rank_in);
    for (int rank = 0; rank < bindmap_size(map); rank++) {
        int cell;
        assert_ok(
            bindmap_cart_rank(map, rank, shape->ndims, shape->dims, shape->periods, 0, &cell));
        if (rank >= size) {
            assert_same(cell, BINDMAP_ABSENT);
            continue;
        }
        assert_in_range(cell, 0, (unsigned) size - 1);
        assert_same(rank_in[cell], -1);
        rank_in[cell] = rank;
    }
    return rank_in;
}

/* Return how many pairs of neighbouring cells have their ranks on different objects at level. */
static int apart_at(const bindmap_t *map, const struct shape *shape, const int *rank_in,
                    bindmap_level_t level)
{
    static int group_of[MAX_RANKS];
    for (int cell = 0; cell < size_of(shape); cell++)
        group_of[cell] =
            bindmap_node(map, rank_in[cell]) * MAX_RANKS + bindmap_index(map, rank_in[cell], level);
    return count_apart(shape, group_of);
}

static void tiles_fit_nodes_and_their_domains(void **state)
{
    (void) state;
    struct shape shape = {2, {16, 16}, {0}};
    int node_of[256];
    for (int round_robin = 0; round_robin < 2; round_robin++) {
        for (int rank = 0; rank < 256; rank++)
            node_of[rank] = round_robin ? rank % 4 : rank / 64;
        bindmap_t *map = map_with("pack:2 numa:2 l3:4 core:4 pu:1", node_of, 256);
        const int *rank_in = reorder(map, &shape);
        assert_same(apart_at(map, &shape, rank_in, BINDMAP_NODE), 2 * 16);
        assert_same(apart_at(map, &shape, rank_in, BINDMAP_NUMA), 6 * 16);
        assert_same(apart_at(map, &shape, rank_in, BINDMAP_L3), 14 * 16);
        bindmap_free(&map);
    }
}

static void twelve_caches_get_cubes(void **state)
{
    (void) state;
    struct shape shape = {3, {4, 6, 4}, {0}};
    int node_of[96] = {0};
    bindmap_t *map = map_with("l3:12 core:8 pu:1", node_of, 96);
    assert_same(apart_at(map, &shape, reorder(map, &shape), BINDMAP_L3), 24 + 2 * 16 + 24);
    bindmap_free(&map);
}

static void a_good_order_stays(void **state)
{
    (void) state;
    static const struct shape shapes[] = {
        {1, {16}, {1}}, {2, {8, 2}, {0}}, {3, {1, 16, 1}, {0}}, {0}, {1, {1}, {1}}};
    int node_of[16];
    for (int rank = 0; rank < 16; rank++)
        node_of[rank] = rank / 4;
    bindmap_t *map = map_with("numa:2 core:2 pu:1", node_of, 16);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const int *rank_in = reorder(map, &shapes[i]);
        for (int cell = 0; cell < size_of(&shapes[i]); cell++)
            assert_same(rank_in[cell], cell);
    }
    bindmap_free(&map);
}

static struct shape random_shape(uint64_t *seed, int most)
{
    struct shape shape;
    do {
        shape.ndims = 1 + random_below(seed, 4);
        for (int a = 0; a < 4; a++) {
            shape.dims[a] = 1 + random_below(seed, shape.ndims < 3 ? 48 : 16);
            shape.periods[a] = random_below(seed, 2);
        }
    } while (size_of(&shape) > most || size_of(&shape) < 2);
    return shape;
}

static void any_job_gets_an_order_that_is_no_worse(void **state)
{
    (void) state;
    uint64_t seed = 1;
    int gains = 0;
    for (int round = 0; round < 60; round++) {
        struct shape shape = random_shape(&seed, 56);
        int size = size_of(&shape) + random_below(&seed, 8), node_of[64], nodes = 0;
        for (int rank = 0; rank < size; rank++) {
            node_of[rank] = round % 2 ? random_below(&seed, nodes < 5 ? nodes + 1 : nodes)
                                      : nodes - (nodes && random_below(&seed, 6));
            nodes += node_of[rank] == nodes;
        }
        bindmap_t *map = map_with("numa:8 l3:4 core:2 pu:1", node_of, size);
        int after = apart_at(map, &shape, reorder(map, &shape), BINDMAP_NODE);
        assert_true(after <= count_apart(&shape, node_of));
        gains += after < count_apart(&shape, node_of);
        bindmap_free(&map);
    }
    assert_true(gains > 25);
}

/* Return the fewest pairs of neighbours that a tiling by equal boxes of `volume` cells separates,
 * counting axis a and the later ones. Return -1 if no such box divides the grid. */
static int best_boxes(const struct shape *shape, int a, int volume)
{
    if (a == shape->ndims)
        return volume == 1 ? 0 : -1;
    int best = -1, length = shape->dims[a];
    for (int side = 1; side <= length; side++) {
        int rest = length % side || volume % side ? -1 : best_boxes(shape, a + 1, volume / side);
        int faces = length / side - (!shape->periods[a] || side == length);
        int cut = rest + faces * size_of(shape) / length;
        if (rest >= 0 && (best < 0 || cut < best))
            best = cut;
    }
    return best;
}

static int same_size(const void *size, int node)
{
    (void) node;
    return *(const int *) size;
}

/* Three rounds in four give bm_tiling_choose an effort of 0, which is all that the largest grids
 * get. */
static void no_boxes_beat_the_tiling(void **state)
{
    (void) state;
    static int node_of[MAX_RANKS];
    uint64_t seed = 2;
    for (int round = 0; round < 600; round++) {
        struct shape shape = random_shape(&seed, round % 4 ? MAX_RANKS : 500);
        struct bm_grid grid = BM_GRID_POINT;
        for (int a = 0; a < shape.ndims; a++)
            assert_true(bm_grid_extend(&grid, shape.dims[a], shape.periods[a], MAX_RANKS));
        int each = 1 + random_below(&seed, 128);
        while (grid.size % each)
            each--;
        struct bm_node_sizes nodes = {grid.size / each, same_size, &each};
        struct bm_tiling tiling = bm_tiling_choose(&grid, &nodes, round % 4 ? 0 : 1 << 20);
        memset(node_of, -1, sizeof node_of);
        for (int position = 0; position < grid.size; position++) {
            int cell = bm_tiling_cell(&grid, &tiling, position);
            assert_same(node_of[cell], -1);
            node_of[cell] = position / each;
        }
        int apart = count_apart(&shape, node_of);
        assert_same(tiling.cut, apart);
        assert_in_range(apart, 0, (unsigned) best_boxes(&shape, 0, each));
    }
}

static void bad_arguments_are_refused(void **state)
{
    (void) state;
    bindmap_t *map = map_of("core:4 pu:1", "0:1:2:3", 2);
    int cell = 77, fits[] = {2, 4}, large[] = {3, 3}, empty[] = {2, 0}, huge[] = {65536, 65536};
    assert_same(bindmap_cart_rank(NULL, 0, 2, fits, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 8, 2, fits, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, -1, fits, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, NULL, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, fits, NULL, 1, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, fits, NULL, 0, NULL), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, large, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, empty, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(bindmap_cart_rank(map, 0, 2, huge, NULL, 0, &cell), BINDMAP_ERR_ARGUMENT);
    assert_same(cell, 77);
    assert_ok(bindmap_cart_rank(map, 0, 2, fits, NULL, 0, &cell));
    bindmap_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_fit_nodes_and_their_domains),
        cmocka_unit_test(twelve_caches_get_cubes),
        cmocka_unit_test(a_good_order_stays),
        cmocka_unit_test(any_job_gets_an_order_that_is_no_worse),
        cmocka_unit_test(no_boxes_beat_the_tiling),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
