/* Property tests of whole node plans (masks, GPUs and findings) on random machines and options. */
#include "place/fixture.h"

#include "report/report.h"

/* One random machine, the ranks' requests, and the plan made for them. */
struct plan_case {
    char synthetic[64], gpus[10], within[32];
    struct bm_node_plan plan;
    hwloc_bitmap_t allowed;
    bool has_default_gpus; /* no option or variable restricts which GPUs the ranks get */
    bool has_chosen_gpus;  /* each rank sees one GPU */
    int number;
};

#define require(test, condition)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("case %d, '%s' with GPUs on %s: %s", (test)->number, (test)->synthetic,       \
                     (test)->gpus, #condition);                                                    \
    } while (0)

/* Return first or second, each with a chance of one in five, and otherwise NULL. */
static const char *maybe_one_of(uint64_t *seed, const char *first, const char *second)
{
    const char *choices[] = {NULL, NULL, NULL, first, second};
    return choices[random_below(seed, 5)];
}

static void make_machine(struct plan_case *test, uint64_t *seed)
{
    int packages = 1 + random_below(seed, 2), domains = 1 + random_below(seed, 4);
    int caches = 1 + random_below(seed, 2), cores = 1 + random_below(seed, 4);
    snprintf(test->synthetic, sizeof test->synthetic, "pack:%d numa:%d l3:%d core:%d pu:%d",
             packages, domains, caches, cores, 1 + random_below(seed, 2));
    for (int gpu = random_below(seed, 9) - 1; gpu >= 0; gpu--)
        test->gpus[gpu] = (char) ('0' + random_below(seed, packages * domains));
    test->plan.requests.machine = machine_with(test->synthetic, BM_VENDOR_AMD, test->gpus, "");
    test->plan.requests.flags = BM_BIND_MAP_PRETEND;
}

static bindmap_status_t make_request(struct plan_case *test, uint64_t *seed)
{
    struct bm_node_requests *requests = &test->plan.requests;
    int cpus = requests->machine->cpu_count, gpus = requests->machine->device_count;
    int first = random_below(seed, 4) ? 0 : random_below(seed, cpus);
    snprintf(test->within, sizeof test->within, "%d-%d", first, cpus - 1);
    hwloc_bitmap_set_range(test->allowed, (unsigned) first, cpus - 1);
    requests->count = 1 + random_below(seed, cpus < 12 ? cpus : 12);
    struct bm_place_options place_options = {.within = test->within};
    place_options.threads =
        random_below(seed, 2) ? 1 + random_below(seed, cpus / requests->count) : 0;
    place_options.ranks_per_gpu = gpus && !random_below(seed, 5) ? 1 + random_below(seed, 3) : 0;
    place_options.reserve = maybe_one_of(seed, "1", "1/numa");
    place_options.smt = maybe_one_of(seed, "off", "on");
    bindmap_status_t status = bm_node_requests_write_alike(requests, &place_options);

    bool is_mpmd = !random_below(seed, 4);
    test->has_chosen_gpus = gpus && !random_below(seed, 4);
    test->has_default_gpus = !test->has_chosen_gpus && !place_options.ranks_per_gpu;
    for (int rank = 0; rank < requests->count; rank++) {
        struct bm_rank_request *rank_request = bm_rank_request(requests, rank);
        if (is_mpmd) {
            rank_request->threads = random_below(seed, 4);
            rank_request->has_threads_option = true;
        }
        if (test->has_chosen_gpus) {
            rank_request->view.count = 1;
            rank_request->view.gpu[0] = (int16_t) random_below(seed, gpus);
        }
    }
    return status;
}

static void check_masks(const struct plan_case *test)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    for (int rank = 0; rank < test->plan.masks.count; rank++) {
        hwloc_const_bitmap_t mask = test->plan.masks.mask[rank];
        require(test, !hwloc_bitmap_iszero(mask));
        require(test,
                hwloc_bitmap_weight(mask) >= bm_rank_request(&test->plan.requests, rank)->threads);
        require(test, hwloc_bitmap_isincluded(mask, test->allowed));
        require(test, !hwloc_bitmap_intersects(mask, used));
        hwloc_bitmap_or(used, used, mask);
    }
    const bindmap_machine_t *machine = test->plan.requests.machine;
    for (int cpu = -1, last = -1; (cpu = hwloc_bitmap_next(used, cpu)) >= 0;) {
        int core = bindmap_machine_index(machine, cpu, BINDMAP_CORE);
        require(test, core != last || bm_rank_request(&test->plan.requests, 0)->smt != BM_SMT_OFF);
        last = core;
    }
    hwloc_bitmap_free(used);
}

static int distance(const struct plan_case *test, int rank, int gpu)
{
    int words;
    return distance_of(test->plan.requests.machine, gpu, bm_map_mask(test->plan.map, rank, &words));
}

/* Swapping this GPU of rank for any GPU of another rank must not shorten their total distance. */
static void check_no_swap_helps(const struct plan_case *test, int rank, int gpu)
{
    for (int other = 0; other < test->plan.masks.count; other++) {
        for (int i = 0; i < test->plan.devices[other].gpu_count; i++) {
            int theirs = test->plan.devices[other].gpus[i].device;
            require(test, distance(test, rank, gpu) + distance(test, other, theirs) <=
                              distance(test, rank, theirs) + distance(test, other, gpu));
        }
    }
}

static void check_gpus(const struct plan_case *test)
{
    int ranks_on[sizeof test->gpus] = {0}, idle = 0, shared = 0;
    for (int rank = 0; rank < test->plan.masks.count; rank++) {
        const struct bm_rank_devices *own = &test->plan.devices[rank];
        require(test, (own->gpu_count > 0) == (test->gpus[0] != '\0'));
        for (int i = 0; i < own->gpu_count; i++) {
            ranks_on[own->gpus[i].device]++;
            if (test->has_chosen_gpus)
                require(test, own->gpus[i].device ==
                                  bm_rank_request(&test->plan.requests, rank)->view.gpu[0]);
            else
                check_no_swap_helps(test, rank, own->gpus[i].device);
        }
    }
    for (int gpu = 0; test->gpus[gpu]; gpu++) {
        idle += ranks_on[gpu] == 0;
        shared += ranks_on[gpu] > 1;
    }
    require(test, !test->has_default_gpus || !idle || !shared);
}

static void check_findings(const struct plan_case *test)
{
    struct bm_report *report;
    assert_ok(bm_report_plan(&test->plan, "none", &report));
    const struct bm_findings *findings = &report->placement.findings;
    require(test, findings->error_count == 0);
    require(test, !bm_finding(findings, BM_FINDING_STACKED_THREADS));
    require(test, !test->has_default_gpus || !bm_finding(findings, BM_FINDING_IDLE_GPUS));
    bm_report_free(report);
}

static void plans_keep_the_rules(void **state)
{
    (void) state;
    enum {
        CASES = 2000
    };
    uint64_t seed = 13;
    int fitting = 0;
    /* While one topology lives, hwloc does not load its plug-ins again for each machine. */
    hwloc_topology_t keeper;
    assert_int_equal(hwloc_topology_init(&keeper), 0);
    for (int number = 0; number < CASES; number++) {
        struct plan_case test = {.number = number, .allowed = hwloc_bitmap_alloc()};
        make_machine(&test, &seed);
        bindmap_status_t status = make_request(&test, &seed);
        if (status == BINDMAP_OK)
            status = bm_node_plan_make(&test.plan, "test");
        require(&test, status == BINDMAP_OK || status == BINDMAP_ERR_NO_FIT);
        if (status == BINDMAP_OK) {
            check_masks(&test);
            check_gpus(&test);
            check_findings(&test);
            fitting++;
        }
        bm_node_plan_free(&test.plan);
        hwloc_bitmap_free(test.allowed);
    }
    hwloc_topology_destroy(keeper);
    assert_true(fitting > CASES / 2);
}

int main(void)
{
    const char *const names[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                 "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        unsetenv(names[i]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_keep_the_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
