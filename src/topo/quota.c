/* Reads the CPU quota of this process from its cgroups. */
#include "topo/quota.h"

#include <sys/stat.h>

#include "util/cgroup.h"

static void keep_tighter_quota(const char *folder, int version, void *context)
{
    struct bm_quota *tightest = context;
    uint64_t quota =
        bm_read_number(folder, version == 1 ? "cpu.cfs_quota_us" : "cpu.max", "", 0, 0);
    if (!quota)
        return;
    uint64_t period = version == 1 ? bm_read_number(folder, "cpu.cfs_period_us", "", 0, 0)
                                   : bm_read_number(folder, "cpu.max", "", 1, 0);
    uint64_t cpus = !period ? UINT64_MAX : quota < period ? 1 : quota / period;
    struct stat file;
    if (cpus <= (tightest->cpus ? tightest->cpus : UINT16_MAX) && stat(folder, &file) == 0)
        *tightest = (struct bm_quota){(uint16_t) cpus, (uint16_t) file.st_ino};
}

struct bm_quota bm_quota_read(const char *root)
{
    struct bm_quota tightest = {0};
    bm_cgroups_visit(root, "cpu", keep_tighter_quota, &tightest);
    return tightest;
}
