/* Property tests of plans on random machines of which the job has a random part: masks are
 * disjoint, no rank is starved, other jobs are avoided, and `check` agrees with the plan. */
#include "place/fixture.h"

#include "place/other_jobs.h"
#include "report/report.h"

#define CASES 3000

struct partial_node {
    char synthetic[64], within[1024], gpus[5];
    hwloc_bitmap_t usable;
    struct bm_place_options options;
    struct bm_node_plan plan;
};

#define require(test, condition)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("plan -n %d --threads %d --topology '%s' --within %s, GPUs on %s: %s: %s",    \
                     (test)->plan.requests.count, (test)->options.threads, (test)->synthetic,      \
                     (test)->within, (test)->gpus, text_of(&(test)->plan.masks), #condition);      \
    } while (0)

/* Count the cores that have a CPU in cpus. A synthetic machine numbers its CPUs in order. */
static int count_cores(const struct partial_node *test, hwloc_const_bitmap_t cpus)
{
    const bindmap_machine_t *machine = test->plan.requests.machine;
    int width = machine->cpu_count / machine->count[BINDMAP_CORE], count = 0;
    for (int cpu = -1, last = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0; last = cpu / width)
        count += cpu / width != last;
    return count;
}

/* Make a machine, of which the job has one to three random ranges of CPUs. */
static void make_node(struct partial_node *test, uint64_t *seed)
{
    int packages = 1 + random_below(seed, 3), domains = 1 + random_below(seed, 4);
    int caches = 1 + random_below(seed, 2), cores = 1 + random_below(seed, 8);
    snprintf(test->synthetic, sizeof test->synthetic, "pack:%d numa:%d l3:%d core:%d pu:%d",
             packages, domains, caches, cores, 1 + random_below(seed, 2));
    for (int gpu = random_below(seed, 4) ? -1 : random_below(seed, 4); gpu >= 0; gpu--)
        test->gpus[gpu] = (char) ('0' + random_below(seed, packages * domains) % 10);
    struct bm_node_requests *requests = &test->plan.requests;
    requests->machine = machine_with(test->synthetic, BM_VENDOR_AMD, test->gpus, "");
    requests->flags = BM_BIND_MAP_PRETEND;
    test->usable = hwloc_bitmap_alloc();
    for (int ranges = 1 + random_below(seed, 3); ranges > 0; ranges--) {
        int cpus = requests->machine->cpu_count, first = random_below(seed, cpus);
        hwloc_bitmap_set_range(test->usable, (unsigned) first,
                               first + random_below(seed, cpus - first));
    }
    hwloc_bitmap_list_snprintf(test->within, sizeof test->within, test->usable);
    test->options.within = test->within;
    int usable_cores = count_cores(test, test->usable);
    requests->count =
        1 + random_below(seed, usable_cores > 12 && random_below(seed, 4) ? 12 : usable_cores);
}

static void make_plan(struct partial_node *test)
{
    assert_ok(bm_node_requests_write_alike(&test->plan.requests, &test->options));
    assert_ok(bm_node_plan_make(&test->plan, "test"));
}

/* Check that the masks are disjoint and usable, and set used to their union. */
static void check_disjoint(const struct partial_node *test, hwloc_bitmap_t used)
{
    hwloc_bitmap_zero(used);
    for (int rank = 0; rank < test->plan.masks.count; rank++) {
        require(test, !hwloc_bitmap_iszero(test->plan.masks.mask[rank]));
        require(test, !hwloc_bitmap_intersects(test->plan.masks.mask[rank], used));
        hwloc_bitmap_or(used, used, test->plan.masks.mask[rank]);
    }
    require(test, hwloc_bitmap_isincluded(used, test->usable));
}

/* The most cores that every rank can have if none spans NUMA nodes, by trying every number. */
static int best_narrowest(const struct partial_node *test)
{
    const bindmap_machine_t *machine = test->plan.requests.machine;
    int domains = machine->count[BINDMAP_NUMA], width = machine->cpu_count / domains, best = 0;
    hwloc_bitmap_t part = hwloc_bitmap_alloc();
    for (int cores = 1; cores <= width; cores++) {
        int ranks = 0;
        for (int i = 0; i < domains; i++) {
            hwloc_bitmap_zero(part);
            hwloc_bitmap_set_range(part, (unsigned) (i * width), (i + 1) * width - 1);
            hwloc_bitmap_and(part, part, test->usable);
            ranks += count_cores(test, part) / cores;
        }
        best = ranks >= test->plan.requests.count ? cores : best;
    }
    hwloc_bitmap_free(part);
    return best;
}

static void check_even(const struct partial_node *test)
{
    int least = INT32_MAX, most = 0;
    for (int rank = 0; rank < test->plan.masks.count; rank++) {
        int cores = count_cores(test, test->plan.masks.mask[rank]);
        least = cores < least ? cores : least;
        most = cores > most ? cores : most;
    }
    require(test, 2 * least >= most);
    /* The ranks could otherwise be equal just by all being narrow. */
    require(test, 2 * least >= best_narrowest(test));
}

/* Audit the plan's masks as `check` does when a launcher has applied them, with no thread count. */
static void check_findings(const struct partial_node *test)
{
    struct bm_report *planned, *checked;
    assert_ok(bm_report_plan(&test->plan, "none", &planned));
    assert_ok(bm_report_new(test->plan.map, "none", &checked));
    setenv("BINDMAP_PLACED_WITHIN", test->within, 1);
    assert_ok(bm_report_assign(checked, 0, 0));
    assert_ok(bm_report_finish(checked));
    require(test, planned->placement.findings.error_count == 0);
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        const struct bm_finding *finding = bm_finding(&checked->placement.findings, id);
        bool is_known_to_plan = !finding || bm_finding(&planned->placement.findings, id);
        if (!is_known_to_plan)
            print_error("%s\n", finding->message);
        require(test, is_known_to_plan);
    }
    bm_report_free(checked);
    bm_report_free(planned);
}

static void free_node(struct partial_node *test)
{
    bm_node_plan_free(&test->plan);
    hwloc_bitmap_free(test->usable);
}

static void plans_are_even_and_check_agrees(void **state)
{
    (void) state;
    uint64_t seed = 20;
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    for (int i = 0; i < CASES; i++) {
        struct partial_node test = {0};
        make_node(&test, &seed);
        make_plan(&test);
        check_disjoint(&test, used);
        check_even(&test);
        check_findings(&test);
        free_node(&test);
    }
    hwloc_bitmap_free(used);
}

/* Other jobs hold random cores. Ranks of one thread must take as few of those as can be. */
static void plans_take_free_cores_first(void **state)
{
    (void) state;
    uint64_t seed = 21;
    hwloc_bitmap_t used = hwloc_bitmap_alloc(), free_cpus = hwloc_bitmap_alloc();
    for (int i = 0; i < 500; i++) {
        struct partial_node test = {.options.threads = 1};
        make_node(&test, &seed);
        const bindmap_machine_t *machine = test.plan.requests.machine;
        uint8_t *claims = test.plan.requests.claims = calloc((size_t) machine->cpu_count, 1);
        hwloc_bitmap_copy(free_cpus, test.usable);
        for (int cpu = 0, jobs = 0; claims && cpu < machine->cpu_count; cpu++) {
            if (bm_machine_starts_object(machine, cpu, BINDMAP_CORE))
                jobs = random_below(&seed, 3);
            if ((claims[cpu] = (uint8_t) jobs))
                hwloc_bitmap_clr(free_cpus, (unsigned) cpu);
        }
        make_plan(&test);
        check_disjoint(&test, used);
        require(&test, test.plan.requests.count <= hwloc_bitmap_weight(free_cpus)
                           ? hwloc_bitmap_isincluded(used, free_cpus)
                           : hwloc_bitmap_isincluded(free_cpus, used));
        free_node(&test);
    }
    hwloc_bitmap_free(free_cpus);
    hwloc_bitmap_free(used);
}

/* Another job has the first hardware thread of each core, as with --smt off. */
static void sharing_a_core_is_a_warning(void **state)
{
    (void) state;
    struct bm_node_plan plan = {.requests = {.count = 1, .flags = BM_BIND_MAP_PRETEND}};
    plan.requests.machine = machine_with("core:2 pu:2", BM_VENDOR_AMD, "", "");
    uint8_t *claims = plan.requests.claims = calloc(4, 1);
    assert_non_null(claims);
    claims[0] = claims[2] = 1;
    assert_ok(
        bm_node_requests_write_alike(&plan.requests, &(struct bm_place_options){.threads = 1}));
    assert_ok(bm_node_plan_make(&plan, "test"));
    char line[BM_ERROR_SIZE];
    assert_true(bm_other_jobs_warning(&plan.requests, &plan.masks, 0, "test", line));
    assert_non_null(strstr(line, "shares the cores of CPU 1 with"));
    bm_node_plan_free(&plan);
}

int main(void)
{
    /* The plans must not depend on the caller's variables, but cmocka's own one stays. */
    const char *output = getenv("CMOCKA_MESSAGE_OUTPUT");
    clearenv();
    if (output)
        setenv("CMOCKA_MESSAGE_OUTPUT", output, 1);
    /* hwloc would otherwise load its plug-ins again for each machine. */
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_are_even_and_check_agrees),
                                       cmocka_unit_test(plans_take_free_cores_first),
                                       cmocka_unit_test(sharing_a_core_is_a_warning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
