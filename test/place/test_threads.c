/* Tests of thread places, bindmap_choose_active, and pushing and popping bindings. */
#include "place/fixture.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MACHINE "pack:2 numa:1 l3:2 core:2 pu:2"

static bindmap_machine_t *machine;

/* Create places for a rank with the mask cpus. expected is their form for OMP_PLACES. */
static void expect(const char *cpus, int threads, bindmap_level_t level, int kind, unsigned flags,
                   const char *expected)
{
    bindmap_t *map = map_of(machine, cpus, 0);
    bindmap_places_t *places;
    assert_ok(bindmap_places_create(map, threads, level, kind, flags, &places));
    bindmap_free(&map);
    assert_string_equal(bindmap_places_omp(places), expected);
    bindmap_places_free(&places);
    assert_null(places);
}

static void places_are_compact_or_spread(void **state)
{
    (void) state;
    const unsigned compact = BINDMAP_PLACES_COMPACT, spread = BINDMAP_PLACES_SPREAD;
    expect("0-7", 3, BINDMAP_PU, -1, compact, "{0},{1},{2}");
    expect("0-7", 3, BINDMAP_PU, -1, spread, "{0},{2},{4}");
    expect("0-7", 6, BINDMAP_PU, -1, spread, "{0},{1},{2},{3},{4},{6}");
    expect("0-7", 2, BINDMAP_CORE, -1, compact, "{0,1},{2,3}");
    expect("0-7", 2, BINDMAP_CORE, -1, spread, "{0,1},{4,5}");
    expect("1-4", 0, BINDMAP_CORE, -1, compact, "{1},{2,3},{4}");
    expect("1-4", 4, BINDMAP_CORE, -1, compact, "{1},{2,3},{2,3},{4}");
    expect("2-5", 4, BINDMAP_L3, -1, compact, "{2,3},{2,3},{4,5},{4,5}");
    expect("0-1", 4, BINDMAP_PU, -1, spread, "{0},{0},{1},{1}");
    expect("0-3", 0, BINDMAP_L5, -1, spread, "{0,1},{2,3}");
}

static void places_keep_to_a_kind(void **state)
{
    (void) state;
    machine->kind_count = 2;
    for (int i = 4; i < 8; i++)
        machine->cpu[i].kind = 1;
    expect("0-7", 0, BINDMAP_CORE, 1, 0, "{4,5},{6,7}");
    bindmap_t *map = map_of(machine, "0-3", 0);
    bindmap_places_t *places = NULL;
    assert_int_equal(bindmap_places_create(map, 1, BINDMAP_CORE, 1, 0, &places),
                     BINDMAP_ERR_NO_FIT);
    assert_int_equal(bindmap_places_create(map, 1, BINDMAP_CORE, 2, 0, &places),
                     BINDMAP_ERR_ARGUMENT);
    assert_int_equal(bindmap_places_create(map, INT32_MAX, BINDMAP_CORE, 0, 0, &places),
                     BINDMAP_ERR_ARGUMENT);
    assert_null(places);
    bindmap_free(&map);
}

static void pretend_places_and_pushes_bind_nothing(void **state)
{
    (void) state;
    cpu_set_t before, set;
    sched_getaffinity(0, sizeof before, &before);
    bindmap_t *map = map_of(machine, "0-1:2-3:8-15", 0);
    bindmap_places_t *places;
    assert_ok(bindmap_push_binding(map, BINDMAP_PACKAGE, 0));
    assert_ok(bindmap_places_create(map, 0, BINDMAP_PU, -1, 0, &places));
    assert_int_equal(bindmap_places_count(places), 4);
    assert_ok(bindmap_places_bind(places, 0));
    assert_ok(bindmap_places_mask(places, 3, sizeof set, &set));
    assert_true(CPU_COUNT(&set) == 1 && CPU_ISSET(3, &set));
    assert_int_equal(bindmap_places_bind(places, 4), BINDMAP_ERR_ARGUMENT);
    sched_getaffinity(0, sizeof set, &set);
    assert_true(CPU_EQUAL(&set, &before));
    assert_int_equal(bindmap_push_binding(map, BINDMAP_L3, 1), BINDMAP_ERR_NO_FIT);
    assert_int_equal(bindmap_push_binding(map, BINDMAP_L3, 4), BINDMAP_ERR_ARGUMENT);
    assert_ok(bindmap_pop_binding());
    assert_int_equal(bindmap_pop_binding(), BINDMAP_ERR_ARGUMENT);
    bindmap_places_free(&places);
    bindmap_free(&map);
}

/* expected has a character for each rank: the package that it is active for, or a dash. */
static void expect_active(const char *cpus, int per_object, const char *expected)
{
    for (int rank = 0; expected[rank]; rank++) {
        bindmap_t *map = map_of(machine, cpus, rank);
        int index;
        assert_ok(bindmap_choose_active(map, BINDMAP_PACKAGE, per_object, &index));
        assert_int_equal(index, expected[rank] == '-' ? BINDMAP_ABSENT : expected[rank] - '0');
        bindmap_free(&map);
    }
}

static void each_object_gets_its_active_ranks(void **state)
{
    (void) state;
    expect_active("0:2:4:6:8:10", 1, "0---1-");
    expect_active("0:2:4:6:8:10", 2, "0-0-11");
    expect_active("0:8:2:10", 3, "0101");
    expect_active("0-15:0-15:0-15", 1, "01-");
    expect_active("0-15:0:0-15", 1, "10-");
}

/* A second thread, which only waits while the test changes and reads its binding. */
struct helper {
    pthread_barrier_t turn;
    pid_t id;
};

static void *wait_twice(void *context)
{
    struct helper *helper = context;
    helper->id = (pid_t) syscall(SYS_gettid);
    pthread_barrier_wait(&helper->turn);
    pthread_barrier_wait(&helper->turn);
    return NULL;
}

static void assert_bound(pid_t thread, const cpu_set_t *expected)
{
    cpu_set_t set;
    assert_int_equal(sched_getaffinity(thread, sizeof set, &set), 0);
    assert_true(CPU_EQUAL(&set, expected));
}

static void real_pushes_nest_and_restore_each_thread(void **state)
{
    (void) state;
    bindmap_machine_t *real;
    bindmap_t *map;
    struct bm_masks masks;
    cpu_set_t all, first = {0}, last = {0};
    sched_getaffinity(0, sizeof all, &all);
    assert_ok(bm_discover(NULL, &real));
    assert_ok(bm_masks_alloc(1, &masks));
    assert_ok(bm_thread_mask_get(masks.mask[0]));
    assert_ok(bm_map_describe_one("here", real, &masks, 0, &map));
    int last_cpu = hwloc_bitmap_last(masks.mask[0]);
    CPU_SET((size_t) hwloc_bitmap_first(masks.mask[0]), &first);
    CPU_SET((size_t) last_cpu, &last);

    struct helper helper;
    pthread_t thread;
    pthread_barrier_init(&helper.turn, NULL, 2);
    pthread_create(&thread, NULL, wait_twice, &helper);
    pthread_barrier_wait(&helper.turn);
    sched_setaffinity(helper.id, sizeof first, &first);

    assert_ok(
        bindmap_push_binding(map, BINDMAP_PU, bindmap_machine_index(real, last_cpu, BINDMAP_PU)));
    assert_bound(0, &last);
    assert_bound(helper.id, &last);
    assert_ok(bindmap_push_binding(map, BINDMAP_NODE, 0));
    assert_bound(helper.id, &all);
    assert_ok(bindmap_pop_binding());
    assert_bound(0, &last);
    assert_ok(bindmap_pop_binding());
    assert_bound(0, &all);
    assert_bound(helper.id, &first);

    pthread_barrier_wait(&helper.turn);
    pthread_join(thread, NULL);
    bindmap_free(&map);
    bm_masks_free(&masks);
    free(real);
}

int main(void)
{
    if (bm_discover(MACHINE, &machine) != BINDMAP_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_are_compact_or_spread),
        cmocka_unit_test(pretend_places_and_pushes_bind_nothing),
        cmocka_unit_test(each_object_gets_its_active_ranks),
        cmocka_unit_test(real_pushes_nest_and_restore_each_thread),
        cmocka_unit_test(places_keep_to_a_kind),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free(machine);
    return failed;
}
