/* Tests of CPU masks: converting them, passing them to and from the kernel, and parsing them. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/unit.h"

/* If this is not 0, sched_getaffinity below imitates a kernel with this many CPUs, which has bound
 * the caller to CPU 2000. Otherwise it asks the real kernel. */
static size_t kernel_cpus;

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set)
{
    CPU_ZERO_S(size, set);
    if (!kernel_cpus)
        return syscall(SYS_sched_getaffinity, pid, size, set) < 0 ? -1 : 0;
    if (size * 8 < kernel_cpus) {
        errno = EINVAL;
        return -1;
    }
    CPU_SET_S(2000, size, set);
    return 0;
}

static void sets_of_any_size_survive_the_round_trip(void **state)
{
    (void) state;
    uint64_t seed = 1;
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    hwloc_bitmap_t back = hwloc_bitmap_alloc();
    for (int width = 1; width <= BM_MAX_CPUS; width += 1 + width / 2) {
        hwloc_bitmap_only(mask, (unsigned) width - 1);
        for (int i = 0; i < 20; i++)
            hwloc_bitmap_set(mask, (unsigned) random_below(&seed, width));
        size_t size;
        cpu_set_t *set = bm_cpuset_from_bitmap(mask, &size);
        for (unsigned cpu = 0; cpu < size * 8; cpu++)
            assert_same(CPU_ISSET_S(cpu, size, set) != 0, hwloc_bitmap_isset(mask, cpu));
        assert_same(bm_cpuset_to_bitmap(set, size, back), 0);
        assert_true(hwloc_bitmap_isequal(mask, back));
        CPU_FREE(set);
    }
    hwloc_bitmap_free(back);
    hwloc_bitmap_free(mask);
}

static void bindings_survive_the_kernel(void **state)
{
    (void) state;
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    hwloc_bitmap_t last = hwloc_bitmap_alloc();
    hwloc_bitmap_t back = hwloc_bitmap_alloc();
    assert_ok(bm_thread_mask_get(all));
    hwloc_bitmap_only(last, (unsigned) hwloc_bitmap_last(all));
    hwloc_bitmap_t steps[] = {all, last, all};
    for (int i = 0; i < 3; i++) {
        assert_ok(bm_thread_mask_set(steps[i]));
        assert_ok(bm_thread_mask_get(back));
        assert_true(hwloc_bitmap_isequal(steps[i], back));
        assert_true(hwloc_bitmap_isset(steps[i], (unsigned) sched_getcpu()));
    }
    hwloc_bitmap_only(last, 60000);
    assert_same(bm_thread_mask_set(last), BINDMAP_ERR_SYSTEM);
    assert_non_null(strstr(bindmap_last_error(), "60000"));
    hwloc_bitmap_free(back);
    hwloc_bitmap_free(last);
    hwloc_bitmap_free(all);
}

static void the_mask_grows_until_the_kernel_accepts_it(void **state)
{
    (void) state;
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    kernel_cpus = 8192;
    assert_ok(bm_rank_mask_get(mask));
    kernel_cpus = 0;
    assert_same(hwloc_bitmap_weight(mask), 1);
    assert_same(hwloc_bitmap_first(mask), 2000);
    hwloc_bitmap_free(mask);
}

static void lists_are_read_as_people_write_them(void **state)
{
    (void) state;
    struct bm_masks masks;
    assert_ok(bm_masks_parse(" 0 - 3 :010,8\r\n", &masks));
    assert_same(masks.count, 2);
    assert_same(hwloc_bitmap_to_ulong(masks.mask[0]), 0xf);
    assert_same(hwloc_bitmap_to_ulong(masks.mask[1]), 1 << 10 | 1 << 8);
    bm_masks_free(&masks);

    const char *bad[] = {"",    "0:",  "a",   "1,",    "3-",    "-3",
                         "7-3", "1 2", "0x3", "65536", "1-2-3", "99999999999999999999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_same(bm_masks_parse(bad[i], &masks), BINDMAP_ERR_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_of_any_size_survive_the_round_trip),
        cmocka_unit_test(bindings_survive_the_kernel),
        cmocka_unit_test(the_mask_grows_until_the_kernel_accepts_it),
        cmocka_unit_test(lists_are_read_as_people_write_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
