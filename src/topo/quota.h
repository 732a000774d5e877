/* The CPU time that a container or a service manager allows, by cgroups of version 1 or 2. */
#ifndef BM_TOPO_QUOTA_H
#define BM_TOPO_QUOTA_H

#include <stdint.h>

struct bm_quota {
    uint16_t cpus;   /* whole ones, and at least 1; 0 if there is no limit */
    uint16_t cgroup; /* the same for processes that share the quota, and seldom for others */
};

/* This process's tightest quota. The paths are under root, which is "" except in tests. */
struct bm_quota bm_quota_read(const char *root);

#endif
