/* The limit on CPU time that a container or a service manager sets with cgroups of version 1 or
 * 2. */
#ifndef BM_TOPO_QUOTA_H
#define BM_TOPO_QUOTA_H

#include <stdbool.h>
#include <stdint.h>

struct bm_quota {
    uint16_t cpus;   /* the quota in whole CPUs, rounded down but at least 1; 0 if there is none */
    uint16_t cgroup; /* low bits of the cgroup's inode, to tell who shares the quota */
};

/* Whether two processes of one node are under the same quota. */
static inline bool bm_quota_is_same(struct bm_quota a, struct bm_quota b)
{
    return a.cpus == b.cpus && a.cgroup == b.cgroup;
}

/* The smallest quota of this process's cgroup and its ancestors. All paths are under root, which is
 * "" except in tests. */
struct bm_quota bm_quota_read(const char *root);

#endif
