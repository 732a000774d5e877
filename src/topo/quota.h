/* The limit on CPU time that a container or a service manager sets with cgroups of version 1 or
 * 2. */
#ifndef BM_TOPO_QUOTA_H
#define BM_TOPO_QUOTA_H

#include <stdint.h>

struct bm_quota {
    uint16_t cpus;   /* the quota in whole CPUs, rounded down but at least 1; 0 if there is none */
    uint16_t cgroup; /* low bits of the cgroup's inode, to tell who shares the quota */
};

/* The smallest quota of this process's cgroup and its ancestors. All paths are under root, which is
 * "" except in tests. */
struct bm_quota bm_quota_read(const char *root);

#endif
