/* Tests of rank maps, whose answers are compared with plain arrays, and of address tables. */
#include <pthread.h>

#include "map/address_table.h"
#include "support/unit.h"

enum {
    SIZE = 240
};

static int64_t from_array(const void *context, int rank)
{
    return ((const int64_t *) context)[rank];
}

/* The map must translate between ranks and these addresses in both directions, and a packed copy
 * must return the same addresses. */
static void assert_holds(const struct bm_rankmap *map, const int64_t *addresses, int size)
{
    assert_same(map->pattern.size, size);
    for (int rank = 0; rank < size; rank++) {
        assert_same(bm_rankmap_get(map, rank), addresses[rank]);
        assert_same(bm_rankmap_find(map, addresses[rank]), rank);
    }
    assert_same(bm_rankmap_find(map, bm_address(0, SIZE)), -1);
    assert_same(bm_rankmap_find(map, bm_address(7, 0)), -1);

    int64_t packed[SIZE + 8];
    struct bm_rankmap view;
    size_t bytes = bm_rankmap_packed_size(map);
    bm_rankmap_pack(map, packed);
    assert_false(bm_rankmap_borrow_checked(packed, bytes - 1, 2, SIZE, &view));
    assert_true(bm_rankmap_borrow_checked(packed, bytes, 2, SIZE, &view));
    for (int rank = 0; rank < size; rank++)
        assert_same(bm_rankmap_get(&view, rank), addresses[rank]);
}

static void each_list_gets_the_smallest_form(void **state)
{
    (void) state;
    static const struct {
        bindmap_form_t form;
        int64_t addresses[6];
    } cases[] = {
        {BINDMAP_FORM_DIRECT, {0, 1, 2, 3, 4, 5}},
        {BINDMAP_FORM_OFFSET, {7, 8, 9, 10, 11, 12}},
        {BINDMAP_FORM_STRIDE, {1, 4, 7, 10, 13, 16}},
        {BINDMAP_FORM_STRIDE, {5, 4, 3, 2, 1, 0}},
        {BINDMAP_FORM_BLOCK_STRIDE, {0, 1, 2, 3, 8, 9}},
        {BINDMAP_FORM_BLOCK_STRIDE, {9, 8, 5, 4, 1, 0}},
        {BINDMAP_FORM_BLOCK_STRIDE, {0, 3, 1, 4, 2, 5}},
        {BINDMAP_FORM_LUT, {0, 1, 5, 2, 9, 3}},
        {BINDMAP_FORM_MLUT, {0, 1, 2, 3, 1L << 32, (1L << 32) + 1}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct bm_rankmap map;
        assert_ok(bm_rankmap_build(6, from_array, cases[i].addresses, &map));
        assert_same(map.pattern.form, cases[i].form);
        assert_true(cases[i].form >= BINDMAP_FORM_LUT || bm_rankmap_bytes(&map) <= 64);
        assert_holds(&map, cases[i].addresses, 6);
        bm_rankmap_free(&map);
    }
}

/* Fill picks with ranks as MPI_Comm_split might select them: consecutive, strided, in blocks,
 * reversed or shuffled. Return how many there are. */
static int random_picks(uint64_t *seed, int size, int *picks)
{
    int kind = random_below(seed, 5);
    int first = random_below(seed, 1 + size / 4);
    int period = 2 + random_below(seed, 4);
    int count = 0;
    for (int rank = first; rank < size; rank++)
        if (kind == 1 ? (rank - first) % period == 0
                      : kind != 2 || (rank - first) / period % 2 == 0)
            picks[count++] = kind == 3 ? size - 1 - rank : rank;
    if (kind == 4)
        random_shuffle(seed, picks, count);
    return count;
}

static void compositions_are_right_and_smallest(void **state)
{
    (void) state;
    for (uint64_t round = 0, seed = 1; round < 500; round++) {
        int64_t addresses[SIZE];
        int size = SIZE;
        for (int rank = 0; rank < size; rank++)
            addresses[rank] = bm_address(round % 3 == 0 && rank >= SIZE / 2, rank);
        struct bm_rankmap map;
        assert_ok(bm_rankmap_build(size, from_array, addresses, &map));
        for (int step = 0; step < 5; step++) {
            int picks[SIZE];
            int64_t before[SIZE];
            memcpy(before, addresses, sizeof before);
            size = random_picks(&seed, size, picks);
            for (int rank = 0; rank < size; rank++)
                addresses[rank] = before[picks[rank]];
            struct bm_rankmap inner;
            struct bm_rankmap next;
            struct bm_rankmap afresh;
            assert_ok(bm_rankmap_from_array(size, picks, &inner));
            assert_ok(bm_rankmap_compose(&map, &inner, &next));
            bm_rankmap_free(&inner);
            bm_rankmap_free(&map);
            map = next;
            assert_holds(&map, addresses, size);
            assert_ok(bm_rankmap_build(size, from_array, addresses, &afresh));
            assert_same(map.pattern.form, afresh.pattern.form);
            bm_rankmap_free(&afresh);
        }
        bm_rankmap_free(&map);
    }
}

static void the_largest_job_fits(void **state)
{
    (void) state;
    struct bm_rankmap all = bm_rankmap_direct(INT32_MAX);
    struct bm_rankmap ends;
    struct bm_rankmap map;
    assert_ok(bm_rankmap_from_array(2, (int[]){INT32_MAX - 1, 0}, &ends));
    assert_ok(bm_rankmap_compose(&all, &ends, &map));
    assert_same(bm_rankmap_get(&map, 0), INT32_MAX - 1);
    assert_same(bm_rankmap_find(&map, 0), 1);
    assert_same(bm_rankmap_find(&all, INT32_MAX - 1), INT32_MAX - 1);
}

static void *share_and_free(void *map)
{
    for (int i = 0; i < 100000; i++) {
        struct bm_rankmap copy = bm_rankmap_share(map);
        struct bm_address_table *table = bm_address_table_get((struct bm_id){{(uint64_t) i % 3}});
        bm_rankmap_free(&copy);
        bm_address_table_put(table);
    }
    return NULL;
}

static void threads_share_luts_and_tables(void **state)
{
    (void) state;
    int64_t addresses[] = {4, 0, 1, 3, 2};
    struct bm_rankmap map;
    assert_ok(bm_rankmap_build(5, from_array, addresses, &map));
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, share_and_free, &map);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_holds(&map, addresses, 5);
    assert_same(bm_address_table_count(), 0);
    bm_rankmap_free(&map);
}

static void one_table_for_each_job(void **state)
{
    (void) state;
    enum {
        JOBS = 70000
    };
    static struct bm_address_table *tables[JOBS];
    for (int job = 0; job < JOBS; job++) {
        tables[job] = bm_address_table_get((struct bm_id){{1, (uint64_t) job}});
        assert_same(tables[job]->number, job);
    }
    assert_ptr_equal(bm_address_table_get((struct bm_id){{1, 5}}), tables[5]);
    for (int job = 0; job < JOBS; job++)
        bm_address_table_put(tables[job]);
    assert_same(bm_address_table_count(), 1);
    bm_address_table_put(tables[5]);
    assert_same(bm_address_table_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_list_gets_the_smallest_form),
        cmocka_unit_test(compositions_are_right_and_smallest),
        cmocka_unit_test(the_largest_job_fits),
        cmocka_unit_test(threads_share_luts_and_tables),
        cmocka_unit_test(one_table_for_each_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
