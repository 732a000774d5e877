/* Tests of the assignment of GPUs and NICs to the ranks of a node. */
#include "place/fixture.h"

#include "place/device/assign.h"

#define FOUR_DOMAINS "pack:2 numa:2 core:4 pu:1"

/* Assign devices to ranks with the masks in cpus. gpus and nics have a digit for each device, which
 * is its NUMA node. expected lists each rank's GPUs, as in "0,1:2:-", where a dash means none. If
 * there are NICs, it lists each rank's NIC instead. */
static void expect(const char *gpus, const char *nics, const char *cpus,
                   struct bm_gpu_request request, const char *expected)
{
    bindmap_machine_t *machine = machine_with(FOUR_DOMAINS, BM_VENDOR_NVIDIA, gpus, nics);
    bindmap_t *map = map_of(machine, cpus, 0);
    struct bm_rank_devices *ranks;
    assert_ok(bm_devices_assign(map, 0, &request, &ranks));
    char text[256] = "", *end = text;
    for (int r = 0; r < bindmap_size(map); r++) {
        if (*nics)
            end += sprintf(end, ":%d", ranks[r].nic.device);
        else if (ranks[r].gpu_count == 0)
            end += sprintf(end, ":-");
        for (int i = 0; i < ranks[r].gpu_count; i++)
            end += sprintf(end, "%c%d", i ? ',' : ':', ranks[r].gpus[i].device);
    }
    assert_string_equal(text + 1, expected);
    free(ranks);
    bindmap_free(&map);
    free(machine);
}

static const struct bm_gpu_request even;

static void ranks_get_the_gpu_of_their_numa_node(void **state)
{
    (void) state;
    expect("3102", "", "0:4:8:12", even, "2:1:3:0");
}

static void more_ranks_share_evenly(void **state)
{
    (void) state;
    expect("20", "", "0:1:2:8:9:10", even, "1:1:1:0:0:0");
    /* Evenness comes first: one of the four ranks on NUMA node 0 gets the far GPU. */
    expect("02", "", "0:1:2:3:8:9", even, "0:0:0:1:1:1");
    expect("0123", "", "0-15:0-15:0-15:0-15:0-15:0-15:0-15:0-15", even, "0:0:1:1:2:2:3:3");
}

static void fewer_ranks_get_several_nearest_first(void **state)
{
    (void) state;
    expect("2200", "", "0:8", even, "2,3:0,1");
    expect("2200", "", "0:1", even, "2,0:3,1");
    expect("3210", "", "4", even, "2,3,0,1");
}

static void an_unbound_rank_leaves_the_near_gpu(void **state)
{
    (void) state;
    expect("02", "", "0-15:0", even, "1:0");
}

static void options_limit_which_ranks_get_gpus(void **state)
{
    (void) state;
    expect("0022", "", "0:1:8:9", (struct bm_gpu_request){.ranks_per_gpu = 2}, "0:0:2:2");
    expect("0022", "", "0:8", (struct bm_gpu_request){.ranks_per_gpu = 1}, "0:2");
    expect("13", "", "0:4:5:8:12:13", (struct bm_gpu_request){.max_ranks = 2}, "-:0:-:-:1:-");
    expect("", "", "0:1", even, "-:-");
}

static void ranks_get_only_what_they_see(void **state)
{
    (void) state;
    const struct bm_gpu_view views[] = {
        {.count = 1, .gpu = {2}}, {.count = 1, .gpu = {2}}, {.count = 2, .gpu = {1, 0}}, {0}};
    expect("012", "", "0:1:4:5", (struct bm_gpu_request){.views = views}, "2:2:1,0:-");
}

static void nics_are_nearest_then_least_loaded(void **state)
{
    (void) state;
    expect("", "002", "0:1:2:3:4:12", even, "0:1:0:1:0:2");
    expect("", "02", "0-15:0-15:0:1", even, "1:1:0:0");
}

static void the_error_for_too_few_gpus_has_both_counts(void **state)
{
    (void) state;
    bindmap_machine_t *machine = machine_with(FOUR_DOMAINS, BM_VENDOR_NVIDIA, "02", "");
    bindmap_t *map = map_of(machine, "0:1:2:3:4", 0);
    bindmap_device_t device;
    int count = -7;
    assert_int_equal(bindmap_gpus(map, 2, 0, &device, 1, &count), BINDMAP_ERR_NO_FIT);
    assert_non_null(strstr(bindmap_last_error(), "need 3 GPUs, but the node has 2"));
    assert_int_equal(count, -7);
    assert_ok(bindmap_gpus(map, 2, 4, &device, 1, &count));
    assert_int_equal(bindmap_gpus(map, -1, 0, &device, 1, &count), BINDMAP_ERR_ARGUMENT);
    assert_int_equal(bindmap_gpus(map, 0, 0, NULL, 1, &count), BINDMAP_ERR_ARGUMENT);
    assert_int_equal(bindmap_gpus(NULL, 0, 0, &device, 1, &count), BINDMAP_ERR_ARGUMENT);
    assert_int_equal(bindmap_nic(map, &device), BINDMAP_ERR_NO_FIT);
    bindmap_free(&map);
    free(machine);
}

static void slices_of_a_shared_gpu_cover_it_exactly(void **state)
{
    (void) state;
    bindmap_machine_t *machine = machine_with(FOUR_DOMAINS, BM_VENDOR_NVIDIA, "0", "1");
    const int64_t offsets[] = {0, 37, 74, 110};
    for (int rank = 0; rank < 3; rank++) {
        bindmap_t *map = map_of(machine, "0:1:4", rank);
        bindmap_device_t gpu, nic;
        int64_t offset, units;
        int count;
        assert_ok(bindmap_gpus(map, 0, 0, &gpu, 1, &count));
        assert_ok(bindmap_nic(map, &nic));
        assert_string_equal(gpu.uuid, "GPU-0000-abcd");
        assert_string_equal(nic.pci, "0000:11:00.0");
        assert_int_equal(gpu.is_near, rank < 2);
        assert_int_equal(nic.is_near, rank == 2);
        assert_int_equal(gpu.sharer, rank);
        assert_int_equal(gpu.sharers, 3);
        assert_ok(bindmap_device_slice(&gpu, 110, &offset, &units));
        assert_int_equal(offset, offsets[rank]);
        assert_int_equal(units, offsets[rank + 1] - offsets[rank]);
        assert_ok(bindmap_device_slice(&gpu, INT64_MAX, &offset, &units));
        assert_true(rank < 2 || offset + units == INT64_MAX);
        assert_int_equal(bindmap_device_slice(&gpu, -1, &offset, &units), BINDMAP_ERR_ARGUMENT);
        bindmap_free(&map);
    }
    free(machine);
}

enum {
    MAX_COUNT = 6
};

/* Return the least total cost of pairing each of `many` items with one of `few`, by trying every
 * pairing that loads the few evenly. */
static int least_cost(int cost[MAX_COUNT][MAX_COUNT], int many, int few)
{
    int pairings = 1, least = INT32_MAX;
    for (int i = 0; i < many; i++)
        pairings *= few;
    for (int pairing = 0; pairing < pairings; pairing++) {
        int load[MAX_COUNT] = {0}, sum = 0, is_even = 1;
        for (int i = 0, rest = pairing; i < many; i++, rest /= few) {
            load[rest % few]++;
            sum += cost[i][rest % few];
        }
        for (int j = 0; j < few; j++)
            is_even &= load[j] == many / few || load[j] == many / few + 1;
        least = is_even && sum < least ? sum : least;
    }
    return least;
}

static void check_random_case(uint64_t *seed)
{
    int ranks = 1 + random_below(seed, MAX_COUNT), gpus = 1 + random_below(seed, MAX_COUNT - 1);
    char places[MAX_COUNT] = "", cpus[128], *end = cpus;
    for (int g = 0; g < gpus; g++)
        places[g] = (char) ('0' + random_below(seed, 4));
    for (int r = 0; r < ranks; r++) {
        int first = random_below(seed, 16), more = random_below(seed, 3) ? 0 : 15 - first;
        end += sprintf(end, ":%d-%d", first, first + random_below(seed, more + 1));
    }
    bindmap_machine_t *machine = machine_with(FOUR_DOMAINS, BM_VENDOR_AMD, places, "");
    bindmap_t *map = map_of(machine, cpus + 1, 0);
    struct bm_rank_devices *got;
    assert_ok(bm_devices_assign(map, 0, NULL, &got));
    int cost[MAX_COUNT][MAX_COUNT], sum = 0, pairs = 0, words;
    for (int r = 0; r < ranks; r++) {
        const uint64_t *mask = bm_map_mask(map, r, &words);
        for (int g = 0; g < gpus; g++)
            *(ranks >= gpus ? &cost[r][g] : &cost[g][r]) = distance_of(machine, g, mask);
        assert_in_range(got[r].gpu_count, gpus > ranks ? gpus / ranks : 1, (gpus - 1) / ranks + 1);
        for (int i = 0; i < got[r].gpu_count; i++, pairs++) {
            assert_in_range(got[r].gpus[i].sharers, ranks / gpus, (ranks - 1) / gpus + 1);
            sum += distance_of(machine, got[r].gpus[i].device, mask);
        }
    }
    int many = ranks > gpus ? ranks : gpus, few = ranks + gpus - many;
    assert_int_equal(pairs, many);
    if (sum != least_cost(cost, many, few))
        fail_msg("GPUs on %s, ranks on %s: distance %d", places, cpus + 1, sum);
    free(got);
    bindmap_free(&map);
    free(machine);
}

static void no_even_assignment_is_nearer(void **state)
{
    (void) state;
    uint64_t seed = 1;
    for (int i = 0; i < 1500; i++)
        check_random_case(&seed);
}

int main(void)
{
    unsetenv("CUDA_VISIBLE_DEVICES");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_get_the_gpu_of_their_numa_node),
        cmocka_unit_test(more_ranks_share_evenly),
        cmocka_unit_test(fewer_ranks_get_several_nearest_first),
        cmocka_unit_test(an_unbound_rank_leaves_the_near_gpu),
        cmocka_unit_test(options_limit_which_ranks_get_gpus),
        cmocka_unit_test(ranks_get_only_what_they_see),
        cmocka_unit_test(nics_are_nearest_then_least_loaded),
        cmocka_unit_test(the_error_for_too_few_gpus_has_both_counts),
        cmocka_unit_test(slices_of_a_shared_gpu_cover_it_exactly),
        cmocka_unit_test(no_even_assignment_is_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
