/* Tests of reading a process's CPU quota, from mock cgroup trees. */
#include "support/root.h"
#include "topo/quota.h"

static void the_tightest_ancestor_counts(void **state)
{
    (void) state;
    assert_int_equal(bm_quota_read(root).cpus, 0);
    put("proc/self/cgroup", "0::/job/step/0\n");
    put("sys/fs/cgroup/job/step/0/cpu.max", "max 100000\n");
    assert_int_equal(bm_quota_read(root).cpus, 0);
    put("sys/fs/cgroup/job/step/cpu.max", "400000 50000\n");
    put("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    struct bm_quota first = bm_quota_read(root);
    assert_int_equal(first.cpus, 2);

    put("proc/self/cgroup", "0::/job/step/1\n");
    assert_int_equal(bm_quota_read(root).cgroup, first.cgroup);
    put("sys/fs/cgroup/job/step/1/cpu.max", "50000 100000\n");
    assert_int_equal(bm_quota_read(root).cpus, 1);
    assert_int_not_equal(bm_quota_read(root).cgroup, first.cgroup);
}

static void a_cgroup_v1_container_uses_only_its_own_quota(void **state)
{
    (void) state;
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/3f2a\nnonsense\n0::/\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(bm_quota_read(root).cpus, 0);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
    assert_int_equal(bm_quota_read(root).cpus, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_ancestor_counts, make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_cgroup_v1_container_uses_only_its_own_quota, make_root,
                                        remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
