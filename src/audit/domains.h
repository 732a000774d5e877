/* A domain is a NUMA node, package or cache in which a job has cores. The checks compare the load
 * on the domains of a node. */
#ifndef BM_AUDIT_DOMAINS_H
#define BM_AUDIT_DOMAINS_H

#include "audit/check.h"

struct bm_domain {
    int index; /* hwloc's logical index */
    int cores; /* used or spare */
    int used_cores;
    long load;    /* starts at 0, for a check to add up in its own unit */
    bool has_gpu; /* a GPU that some rank uses is local to it */
};

struct bm_domains {
    int count;
    struct bm_domain *list;
};

/* List the objects of level that have a used or spare core. The caller frees the list. If memory
 * runs out, the list is empty and result says so. */
struct bm_domains bm_domains_list(const struct bm_node_usage *usage, bindmap_level_t level,
                                  struct bm_check_result *result);

/* Return the domain with a logical index, or NULL. */
struct bm_domain *bm_domains_find(const struct bm_domains *domains, int index);

#endif
