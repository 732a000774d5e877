/* Tests of the queries on a machine, on synthetic machines whose answers are plain arithmetic. */
#include "support/unit.h"
#include "topo/hwloc_compat.h"

static void index_zero_is_not_unset(void **state)
{
    (void) state;
    bindmap_t *map = map_of("pack:2 core:2 pu:2", "0-1:0,4:0", 1);
    assert_same(bindmap_index(map, 0, BINDMAP_PU), BINDMAP_SPANS);
    assert_same(bindmap_index(map, 0, BINDMAP_CORE), 0);
    assert_same(bindmap_index(map, 1, BINDMAP_PACKAGE), BINDMAP_SPANS);
    assert_same(bindmap_index(map, 2, BINDMAP_PU), 0);
    assert_same(bindmap_index(map, 2, BINDMAP_L3), BINDMAP_ABSENT);
    assert_same(bindmap_index(map, 3, BINDMAP_PU), BINDMAP_INVALID);
    assert_same(bindmap_index(map, 0, BINDMAP_REMOTE), BINDMAP_INVALID);
    assert_same(bindmap_locality(map, 0, -1), BINDMAP_NO_LEVEL);
    bindmap_free(&map);
}

static void a_rank_on_cpu_2000(void **state)
{
    (void) state;
    bindmap_t *map = map_of("pack:8 core:128 pu:2", "2000", 1);
    assert_same(bindmap_index(map, 0, BINDMAP_PACKAGE), 2000 / 256);
    assert_same(bindmap_index(map, 0, BINDMAP_CORE), 1000);
    cpu_set_t sets[2];
    assert_same(bindmap_mask(map, 0, sizeof *sets, sets), BINDMAP_ERR_ARGUMENT);
    assert_ok(bindmap_mask(map, 0, sizeof sets, sets));
    assert_same(CPU_COUNT_S(sizeof sets, sets), 1);
    assert_true(CPU_ISSET_S(2000, sizeof sets, sets));
    bindmap_free(&map);
}

static void two_memories_over_the_same_cpus_are_one_domain(void **state)
{
    (void) state;
    bindmap_t *map = map_of("pack:2 [numa] [numa] core:2 pu:1", "0-1:2", 1);
    assert_same(bindmap_machine_count(bindmap_machine(map, 0), BINDMAP_NUMA), 2);
    assert_same(bindmap_index(map, 0, BINDMAP_NUMA), 0);
    assert_same(bindmap_index(map, 1, BINDMAP_NUMA), 2);
    bindmap_free(&map);
}

static void the_reduced_hierarchy_drops_levels_that_divide_nothing(void **state)
{
    (void) state;
    bindmap_machine_t *machine = machine_of("pack:2 [numa] l3:3 l2:1 core:4 pu:1");
    bindmap_level_t levels[BM_LEVELS];
    bindmap_level_t all[] = {BINDMAP_PACKAGE, BINDMAP_NUMA, BINDMAP_L3,
                             BINDMAP_L2,      BINDMAP_CORE, BINDMAP_PU};
    bindmap_level_t reduced[] = {BINDMAP_PACKAGE, BINDMAP_L3, BINDMAP_CORE};
    assert_same(bindmap_machine_levels(machine, 0, levels, BM_LEVELS), 6);
    assert_memory_equal(levels, all, sizeof all);
    assert_same(bindmap_machine_levels(machine, BINDMAP_LEVELS_REDUCED, levels, BM_LEVELS), 3);
    assert_memory_equal(levels, reduced, sizeof reduced);
    assert_same(bindmap_machine_is_uniform(machine), 1);
    assert_same(bindmap_machine_index(machine, 13, BINDMAP_L3), 13 / 4);
    assert_same(bindmap_machine_index(machine, 24, BINDMAP_L3), BINDMAP_INVALID);
    free(machine);
}

#if BM_HWLOC_HAS_KINDS

static void add_kind(hwloc_topology_t topology, const char *cpus, int rank, char *name, char *value)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, cpus);
    struct hwloc_info_s info = {name, value};
    assert_same(hwloc_cpukinds_register(topology, set, rank, 1, &info, 0), 0);
    hwloc_bitmap_free(set);
}

/* Make a machine with two big cores of two threads and two small cores of one. The hwloc attribute
 * `name` has the value big or small on them. is_hybrid says whether that difference should mark
 * them as performance and efficiency cores. */
static void check_hybrid(char *name, char *big, char *small, bool is_hybrid)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "pack:1 core:4 pu:2");
    hwloc_topology_load(topology);
    hwloc_bitmap_t kept = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(kept, "0-4,6");
    assert_same(hwloc_topology_restrict(topology, kept, 0), 0);
    add_kind(topology, "0-3", 1, name, big);
    add_kind(topology, "4,6", 0, name, small);
    bindmap_machine_t *machine;
    assert_ok(bm_convert_topology(topology, false, &machine));

    assert_same(bindmap_machine_is_uniform(machine), 0);
    assert_same(bindmap_machine_kind_count(machine), 2);
    bindmap_core_type_t types[] = {BINDMAP_CORE_EFFICIENCY, BINDMAP_CORE_PERFORMANCE};
    for (int kind = 0; kind < 2; kind++) {
        int efficiency;
        bindmap_core_type_t type;
        assert_ok(bindmap_machine_kind(machine, kind, &efficiency, &type));
        assert_same(efficiency, kind);
        assert_same(type, is_hybrid ? types[kind] : BINDMAP_CORE_UNKNOWN);
    }
    free(machine);
    hwloc_bitmap_free(kept);
    hwloc_topology_destroy(topology);
}

static void core_types_come_from_type_or_capacity_but_not_frequency(void **state)
{
    (void) state;
    check_hybrid("CoreType", "IntelCore", "IntelAtom", true);
    check_hybrid("LinuxCapacity", "1024", "446", true);
    check_hybrid("FrequencyMaxMHz", "5200", "5000", false);
}

#else

static void core_types_come_from_type_or_capacity_but_not_frequency(void **state)
{
    (void) state;
    print_message("# hwloc has no CPU kinds before 2.4\n");
    skip();
}

#endif

static void a_machine_without_cpu_kinds_has_one_of_unknown_type(void **state)
{
    (void) state;
    bindmap_machine_t *machine = machine_of("pack:2 core:2 pu:1");
    int efficiency;
    bindmap_core_type_t type;
    assert_same(bindmap_machine_kind_count(machine), 1);
    assert_ok(bindmap_machine_kind(machine, 0, &efficiency, &type));
    assert_same(efficiency, -1);
    assert_same(type, BINDMAP_CORE_UNKNOWN);
    free(machine);
}

static void the_error_quotes_a_bad_description(void **state)
{
    (void) state;
    const char *bad[] = {"pack:two", "/no/such.xml", "/dev/zero", "pack:1000 core:1000 pu:1000"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        bindmap_machine_t *machine;
        assert_same(bm_discover(bad[i], &machine), BINDMAP_ERR_INPUT);
        assert_non_null(strstr(bindmap_last_error(), bad[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(index_zero_is_not_unset),
        cmocka_unit_test(a_rank_on_cpu_2000),
        cmocka_unit_test(two_memories_over_the_same_cpus_are_one_domain),
        cmocka_unit_test(the_reduced_hierarchy_drops_levels_that_divide_nothing),
        cmocka_unit_test(core_types_come_from_type_or_capacity_but_not_frequency),
        cmocka_unit_test(a_machine_without_cpu_kinds_has_one_of_unknown_type),
        cmocka_unit_test(the_error_quotes_a_bad_description),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
