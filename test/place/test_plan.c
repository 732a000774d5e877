/* Tests of bm_plan, which divides a node's CPUs among its ranks. Examples worked out by hand come
 * first. Property tests follow, which check random plans against hwloc's own objects. */
#include "place/fixture.h"

#include "place/plan.h"
#include "report/report.h"
#include "support/machines.h"

static bindmap_status_t plan(const bindmap_machine_t *machine, struct bm_plan_request request,
                             const char *within, struct bm_masks *masks)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (within) {
        hwloc_bitmap_list_sscanf(cpus, within);
        request.within = cpus;
    }
    bindmap_status_t status = bm_plan(machine, &request, masks);
    hwloc_bitmap_free(cpus);
    return status;
}

/* Make a plan, and free machine. expected is the ranks' masks or, if the plan is refused, the part
 * of the error after its last semicolon. */
static void expect_on(bindmap_machine_t *machine, struct bm_plan_request request,
                      const char *within, const char *expected)
{
    struct bm_masks masks;
    if (plan(machine, request, within, &masks) == BINDMAP_OK) {
        assert_string_equal(text_of(&masks), expected);
        bm_masks_free(&masks);
    } else {
        assert_string_equal(strrchr(bindmap_last_error(), ';') + 2, expected);
    }
    free(machine);
}

static void expect(const char *synthetic, int ranks, int threads, const char *within,
                   const char *expected)
{
    expect_on(machine_with(synthetic, 0, "", ""),
              (struct bm_plan_request){.ranks = ranks, .threads = threads}, within, expected);
}

#define TWO_SOCKETS "pack:2 numa:1 l3:2 core:2 pu:2"

static void ranks_spread_over_numa_nodes_then_l3s(void **state)
{
    (void) state;
    expect(TWO_SOCKETS, 1, 0, NULL, "0-15");
    expect(TWO_SOCKETS, 3, 0, NULL, "0-3:4-7:8-15");
    expect(TWO_SOCKETS, 2, 1, NULL, "0-1:8-9");
    expect(TWO_SOCKETS, 4, 1, NULL, "0-1:4-5:8-9:12-13");
    expect(TWO_SOCKETS, 2, 3, NULL, "0-5:8-13");
    expect("pack:2 numa:2 core:2 pu:1", 2, 0, NULL, "0-3:4-7");
    expect("pack:2 numa:2 core:2 pu:1", 6, 0, NULL, "0:1:2-3:4:5:6-7");
    expect("l3:2 core:6 pu:1", 3, 0, NULL, "0-2:3-5:6-11");
    expect("l3:4 core:8 pu:1", 5, 0, NULL, "0-5:6-11:12-18:19-24:25-31");
    expect("pu:4", 2, 0, NULL, "0-1:2-3");
}

static void hardware_threads_come_after_cores(void **state)
{
    (void) state;
    expect(TWO_SOCKETS, 4, 4, NULL, "0-3:4-7:8-11:12-15");
    expect("core:3 pu:2", 4, 0, NULL, "0:1:2-3:4-5");
}

static void unequal_numa_nodes_get_ranks_in_proportion(void **state)
{
    (void) state;
    expect("numa:2 core:6 pu:1", 4, 0, "0-7", "0-1:2-3:4-5:6-7");
    expect("numa:2 core:6 pu:1", 2, 0, "3-11", "3-5:6-11");
    expect(TWO_SOCKETS, 2, 0, "1-3", "1:2-3");
}

static void no_rank_has_less_than_half_of_another(void **state)
{
    (void) state;
    expect("pack:2 numa:4 core:16 pu:1", 4, 0, "15-64", "16-23:24-31:32-47:48-63");
    expect("pack:2 numa:4 core:16 pu:1", 2, 0, "0-79", "0-31:32-63");
    expect("numa:2 core:6 pu:1", 2, 0, "4-11", "6-8:9-11");
    expect("numa:2 core:7 pu:1", 3, 0, NULL, "0-2:3-6:7-12");
    expect("pack:2 numa:3 core:2 pu:1", 3, 0, NULL, "0-3:4-7:8-11");
    expect("l3:2 core:8 pu:1", 2, 0, "7-15", "7-10:11-15");
}

static void few_ranks_go_where_the_gpus_are(void **state)
{
    (void) state;
    expect_on(machine_with("pack:2 numa:2 core:2 pu:1", BM_VENDOR_AMD, "31", ""),
              (struct bm_plan_request){.ranks = 2, .threads = 2}, NULL, "2-3:6-7");
}

/* Return a machine with two efficiency cores, then four performance cores. */
static bindmap_machine_t *hybrid(void)
{
    bindmap_machine_t *machine = machine_with("core:6 pu:1", 0, "", "");
    machine->kind_count = 2;
    machine->kind[0] = (struct bm_kind){0, BINDMAP_CORE_EFFICIENCY};
    machine->kind[1] = (struct bm_kind){1, BINDMAP_CORE_PERFORMANCE};
    for (int i = 2; i < 6; i++)
        machine->cpu[i].kind = 1;
    return machine;
}

static void kinds_are_kept_apart(void **state)
{
    (void) state;
    expect_on(hybrid(), (struct bm_plan_request){.ranks = 2}, NULL, "2-5:0-1");
    expect_on(hybrid(), (struct bm_plan_request){.ranks = 2, .threads = 2}, NULL, "2-3:4-5");
    expect_on(hybrid(), (struct bm_plan_request){.ranks = 2, .core_type = BINDMAP_CORE_EFFICIENCY},
              NULL, "0:1");
    expect_on(hybrid(), (struct bm_plan_request){.ranks = 5, .core_type = BINDMAP_CORE_PERFORMANCE},
              NULL, "the most that would is 4 ranks");
}

static void a_refusal_says_what_would_fit(void **state)
{
    (void) state;
    expect(TWO_SOCKETS, 17, 0, NULL, "the most that would is 16 ranks");
    expect(TWO_SOCKETS, 3, 5, NULL,
           "the most that would is 3 ranks of 4 threads, or 2 ranks of 5 threads");
    expect(TWO_SOCKETS, 1, 17, NULL, "the most that would is 1 rank of 16 threads");
}

/* ---- Properties ---- */

/* One machine as hwloc and bindmap see it, and the CPUs that a plan may use. */
struct test_machine {
    hwloc_topology_t topology;
    bindmap_machine_t *machine;
    hwloc_bitmap_t within;
    hwloc_obj_type_t core; /* PU on a machine without cores */
};

/* Return how many cores have at least one of the CPUs. */
static int count_cores(const struct test_machine *test, hwloc_const_bitmap_t cpus)
{
    int count = 0;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_type(
                                       test->topology, cpus, test->core, core));)
        count++;
    return count;
}

/* Return how many NUMA nodes have at least one of the CPUs. CPUs in no NUMA node count as one more;
 * adding 2 makes their negative index a valid bit. */
static int count_numa_nodes(const struct test_machine *test, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t seen = hwloc_bitmap_alloc();
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        hwloc_bitmap_set(seen,
                         (unsigned) (bindmap_machine_index(test->machine, cpu, BINDMAP_NUMA) + 2));
    int count = hwloc_bitmap_weight(seen);
    hwloc_bitmap_free(seen);
    return count;
}

/* The checks behind `bindmap check` must find no error in the masks. */
static void assert_check_passes(const struct test_machine *test, const struct bm_masks *masks,
                                int threads)
{
    bindmap_t *map;
    struct bm_report *report;
    assert_ok(bm_map_describe_one("test", test->machine, masks, BM_BIND_MAP_PRETEND, &map));
    assert_ok(bm_report_new(map, "none", &report));
    for (int rank = 0; rank < masks->count; rank++)
        assert_ok(bm_report_set(report, rank,
                                &(struct bm_rank_resources){.threads = threads, .nic = -1}));
    assert_ok(bm_report_finish(report));
    if (report->placement.findings.error_count > 0) {
        bm_report_write(stderr, report);
        fail_msg("check finds an error in a plan");
    }
    bm_report_free(report);
    bindmap_free(&map);
}

static void check_plan(const struct test_machine *test, int ranks, int threads)
{
    struct bm_masks masks;
    struct bm_plan_request request = {.ranks = ranks, .threads = threads, .within = test->within};
    int cpus = hwloc_bitmap_weight(test->within), cores = count_cores(test, test->within);
    int domains = count_numa_nodes(test, test->within), need = threads ? threads : 1;
    if (bm_plan(test->machine, &request, &masks) != BINDMAP_OK) {
        /* A refusal is right only if the ranks need more CPUs than there are, given that each NUMA
         * node can have up to need - 1 CPUs left over. */
        assert_true(ranks * need > cpus - (ranks < domains ? 0 : domains * (need - 1)));
        return;
    }
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    int cores_of_ranks = 0;
    for (int rank = 0; rank < ranks; rank++) {
        hwloc_const_bitmap_t mask = masks.mask[rank];
        assert_true(hwloc_bitmap_weight(mask) >= need);
        assert_true(hwloc_bitmap_isincluded(mask, test->within));
        assert_false(hwloc_bitmap_intersects(mask, used));
        assert_true(ranks < domains || count_numa_nodes(test, mask) == 1);
        hwloc_bitmap_or(used, used, mask);
        cores_of_ranks += count_cores(test, mask);
    }
    if (need == 1 && ranks <= cores)
        assert_int_equal(cores_of_ranks, count_cores(test, used));
    /* Cores stay idle only to even out NUMA nodes, which test_even.c checks. */
    if (threads == 0 && domains == 1)
        assert_true(hwloc_bitmap_isequal(used, test->within));
    if (threads == 1 && ranks >= domains)
        assert_int_equal(count_numa_nodes(test, used), domains);
    assert_check_passes(test, &masks, threads);
    hwloc_bitmap_free(used);
    bm_masks_free(&masks);
}

/* Load the topology, check random plans on all its allowed CPUs and on random subsets of them, and
 * destroy it. */
static void check_topology(hwloc_topology_t topology, uint64_t *seed, int rounds)
{
    struct test_machine test = {.topology = topology, .within = hwloc_bitmap_alloc()};
    bm_discover_configure(topology);
    assert_int_equal(hwloc_topology_load(topology), 0);
    assert_ok(bm_convert_topology(topology, false, &test.machine));
    test.core = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
    for (int round = 0; round < rounds; round++) {
        hwloc_bitmap_copy(test.within, hwloc_topology_get_allowed_cpuset(topology));
        for (int holes = round % 2 * 3; holes > 0; holes--) {
            int last = hwloc_bitmap_last(test.within), from = random_below(seed, last + 1);
            if (from > hwloc_bitmap_first(test.within))
                hwloc_bitmap_clr_range(test.within, (unsigned) from,
                                       from + random_below(seed, last / 3 + 1));
        }
        int cpus = hwloc_bitmap_weight(test.within);
        int ranks = 1 + random_below(seed, random_below(seed, 2) ? cpus + 1 : 12);
        check_plan(&test, ranks,
                   random_below(seed, 2) * (1 + random_below(seed, cpus / ranks + 1)));
    }
    hwloc_bitmap_free(test.within);
    free(test.machine);
    hwloc_topology_destroy(topology);
}

static void plans_keep_the_rules_on_random_machines(void **state)
{
    (void) state;
    uint64_t seed = 5;
    for (int i = 0; i < 150; i++) {
        int n[5];
        char synthetic[96];
        for (int level = 0; level < 5; level++)
            n[level] = 1 + random_below(&seed, level == 3 ? 5 : 3);
        snprintf(synthetic, sizeof synthetic,
                 i % 4 ? "pack:%d numa:%d l3:%d core:%d pu:%d"
                       : "numa:%d pack:%d l2:%d core:%d pu:%d",
                 n[0], n[1], n[2], n[3], n[4]);
        hwloc_topology_t topology;
        hwloc_topology_init(&topology);
        assert_int_equal(hwloc_topology_set_synthetic(topology, synthetic), 0);
        check_topology(topology, &seed, 20);
    }
}

static void check_file(const char *path)
{
    uint64_t seed = 7;
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_xml(topology, path), 0);
    check_topology(topology, &seed, 100);
}

static void plans_keep_the_rules_on_described_machines(void **state)
{
    (void) state;
    for_each_machine(check_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_spread_over_numa_nodes_then_l3s),
        cmocka_unit_test(hardware_threads_come_after_cores),
        cmocka_unit_test(unequal_numa_nodes_get_ranks_in_proportion),
        cmocka_unit_test(no_rank_has_less_than_half_of_another),
        cmocka_unit_test(few_ranks_go_where_the_gpus_are),
        cmocka_unit_test(kinds_are_kept_apart),
        cmocka_unit_test(a_refusal_says_what_would_fit),
        cmocka_unit_test(plans_keep_the_rules_on_random_machines),
        cmocka_unit_test(plans_keep_the_rules_on_described_machines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
