/* Whole plans for random machines and requests keep the rules. */
#include "place/fixture.h"

#include "report/report.h"

struct trial {
    char synthetic[64], gpus[10], within[32];
    struct bm_node_plan plan;
    hwloc_bitmap_t allowed;
    bool is_default; /* for GPUs */
    bool are_chosen; /* each rank sees one GPU */
    int number;
};

#define require(trial, condition)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("trial %d, '%s' with GPUs on %s: %s", (trial)->number, (trial)->synthetic,    \
                     (trial)->gpus, #condition);                                                   \
    } while (0)

static const char *one_of(uint64_t *seed, const char *first, const char *second)
{
    const char *choices[] = {NULL, NULL, NULL, first, second};
    return choices[random_below(seed, 5)];
}

static void make_machine(struct trial *trial, uint64_t *seed)
{
    int packages = 1 + random_below(seed, 2), domains = 1 + random_below(seed, 4);
    int caches = 1 + random_below(seed, 2), cores = 1 + random_below(seed, 4);
    snprintf(trial->synthetic, sizeof trial->synthetic, "pack:%d numa:%d l3:%d core:%d pu:%d",
             packages, domains, caches, cores, 1 + random_below(seed, 2));
    for (int gpu = random_below(seed, 9) - 1; gpu >= 0; gpu--)
        trial->gpus[gpu] = (char) ('0' + random_below(seed, packages * domains));
    trial->plan.requests.machine = machine_with(trial->synthetic, BM_VENDOR_AMD, trial->gpus, "");
    trial->plan.requests.flags = BM_BIND_MAP_PRETEND;
}

static bindmap_status_t make_request(struct trial *trial, uint64_t *seed)
{
    struct bm_node_requests *requests = &trial->plan.requests;
    int cpus = requests->machine->cpu_count, gpus = requests->machine->device_count;
    int first = random_below(seed, 4) ? 0 : random_below(seed, cpus);
    snprintf(trial->within, sizeof trial->within, "%d-%d", first, cpus - 1);
    hwloc_bitmap_set_range(trial->allowed, (unsigned) first, cpus - 1);
    requests->count = 1 + random_below(seed, cpus < 12 ? cpus : 12);
    struct bm_place_options place_options = {.within = trial->within};
    place_options.threads =
        random_below(seed, 2) ? 1 + random_below(seed, cpus / requests->count) : 0;
    place_options.ranks_per_gpu = gpus && !random_below(seed, 5) ? 1 + random_below(seed, 3) : 0;
    place_options.reserve = one_of(seed, "1", "1/numa");
    place_options.smt = one_of(seed, "off", "on");
    bindmap_status_t status = bm_node_requests_write_alike(requests, &place_options);

    bool is_mpmd = !random_below(seed, 4);
    trial->are_chosen = gpus && !random_below(seed, 4);
    trial->is_default = !trial->are_chosen && !place_options.ranks_per_gpu;
    for (int rank = 0; rank < requests->count; rank++) {
        struct bm_rank_request *rank_request = bm_rank_request(requests, rank);
        if (is_mpmd) {
            rank_request->threads = random_below(seed, 4);
            rank_request->are_threads_binding = true;
        }
        if (trial->are_chosen) {
            rank_request->view.count = 1;
            rank_request->view.gpu[0] = (int16_t) random_below(seed, gpus);
        }
    }
    return status;
}

static void check_masks(const struct trial *trial)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    for (int rank = 0; rank < trial->plan.masks.count; rank++) {
        hwloc_const_bitmap_t mask = trial->plan.masks.mask[rank];
        require(trial, !hwloc_bitmap_iszero(mask));
        require(trial,
                hwloc_bitmap_weight(mask) >= bm_rank_request(&trial->plan.requests, rank)->threads);
        require(trial, hwloc_bitmap_isincluded(mask, trial->allowed));
        require(trial, !hwloc_bitmap_intersects(mask, used));
        hwloc_bitmap_or(used, used, mask);
    }
    const bindmap_machine_t *machine = trial->plan.requests.machine;
    for (int cpu = -1, last = -1; (cpu = hwloc_bitmap_next(used, cpu)) >= 0;) {
        int core = bindmap_machine_index(machine, cpu, BINDMAP_CORE);
        require(trial,
                core != last || bm_rank_request(&trial->plan.requests, 0)->smt != BM_SMT_OFF);
        last = core;
    }
    hwloc_bitmap_free(used);
}

static int distance(const struct trial *trial, int rank, int gpu)
{
    int words;
    return distance_of(trial->plan.requests.machine, gpu,
                       bm_map_mask(trial->plan.map, rank, &words));
}

static void check_exchanges(const struct trial *trial, int rank, int gpu)
{
    for (int other = 0; other < trial->plan.masks.count; other++) {
        for (int i = 0; i < trial->plan.devices[other].gpu_count; i++) {
            int theirs = trial->plan.devices[other].gpus[i].device;
            require(trial, distance(trial, rank, gpu) + distance(trial, other, theirs) <=
                               distance(trial, rank, theirs) + distance(trial, other, gpu));
        }
    }
}

static void check_gpus(const struct trial *trial)
{
    int ranks_on[sizeof trial->gpus] = {0}, idle = 0, shared = 0;
    for (int rank = 0; rank < trial->plan.masks.count; rank++) {
        const struct bm_rank_devices *own = &trial->plan.devices[rank];
        require(trial, (own->gpu_count > 0) == (trial->gpus[0] != '\0'));
        for (int i = 0; i < own->gpu_count; i++) {
            ranks_on[own->gpus[i].device]++;
            if (trial->are_chosen)
                require(trial, own->gpus[i].device ==
                                   bm_rank_request(&trial->plan.requests, rank)->view.gpu[0]);
            else
                check_exchanges(trial, rank, own->gpus[i].device);
        }
    }
    for (int gpu = 0; trial->gpus[gpu]; gpu++) {
        idle += ranks_on[gpu] == 0;
        shared += ranks_on[gpu] > 1;
    }
    require(trial, !trial->is_default || !idle || !shared);
}

static void check_findings(const struct trial *trial)
{
    struct bm_report *report;
    assert_ok(bm_report_plan(&trial->plan, "none", &report));
    const struct bm_findings *findings = &report->placement.findings;
    require(trial, findings->error_count == 0);
    require(trial, !bm_finding(findings, BM_FINDING_STACKED_THREADS));
    require(trial, !trial->is_default || !bm_finding(findings, BM_FINDING_IDLE_GPUS));
    bm_report_free(report);
}

static void plans_keep_the_rules(void **state)
{
    (void) state;
    enum {
        TRIALS = 2000
    };
    uint64_t seed = 13;
    int fitting = 0;
    /* While one topology lives, hwloc does not load its plug-ins again for each machine. */
    hwloc_topology_t keeper;
    assert_int_equal(hwloc_topology_init(&keeper), 0);
    for (int number = 0; number < TRIALS; number++) {
        struct trial trial = {.number = number, .allowed = hwloc_bitmap_alloc()};
        make_machine(&trial, &seed);
        bindmap_status_t status = make_request(&trial, &seed);
        if (status == BINDMAP_OK)
            status = bm_node_plan_make(&trial.plan, "test");
        require(&trial, status == BINDMAP_OK || status == BINDMAP_ERR_NO_FIT);
        if (status == BINDMAP_OK) {
            check_masks(&trial);
            check_gpus(&trial);
            check_findings(&trial);
            fitting++;
        }
        bm_node_plan_free(&trial.plan);
        hwloc_bitmap_free(trial.allowed);
    }
    hwloc_topology_destroy(keeper);
    assert_true(fitting > TRIALS / 2);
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
