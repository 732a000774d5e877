/* Tests how free memory is computed, on mock files of /proc and of cgroups. */
#include "shm/memory.h"
#include "support/root.h"

#define MEMINFO "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    1000 kB\n"

static void expect(uint64_t bytes, bool is_limited)
{
    assert_same(bm_memory_available(root).bytes, bytes);
    assert_same(bm_memory_available(root).is_limited, is_limited);
}

static void the_tightest_ancestor_decides(void **state)
{
    (void) state;
    put("proc/meminfo", MEMINFO);
    expect(1024000, false);
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/memory.max", "5000000\n");
    expect(1024000, false);
    put("sys/fs/cgroup/job/memory.current", "4900000\n");
    put("sys/fs/cgroup/job/memory.stat", "file 700000\ninactive_file 20\nactive_file 3\n");
    expect(100023, true);
    put("sys/fs/cgroup/job/memory.current", "6000000\n");
    expect(0, true);
}

static void a_container_sees_its_version_1_cgroup_at_the_mount(void **state)
{
    (void) state;
    put("proc/meminfo", MEMINFO);
    put("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    expect(1024000, false);
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "8000\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200\n");
    expect(5200, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_ancestor_decides, make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_container_sees_its_version_1_cgroup_at_the_mount,
                                        make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
