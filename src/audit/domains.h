/* The NUMA nodes, packages or caches in which a job has cores. */
#ifndef BM_AUDIT_DOMAINS_H
#define BM_AUDIT_DOMAINS_H

#include "audit/check.h"

struct bm_domain {
    int index;
    int cores; /* used or spare */
    int used_cores;
    long load;
    bool has_gpu; /* that a rank uses */
};

struct bm_domains {
    int count;
    struct bm_domain *list;
};

/* The objects of level with a core that is used or spare. The caller frees the list. */
struct bm_domains bm_domains_list(const struct bm_node_usage *usage, bindmap_level_t level,
                                  struct bm_check_result *result);

/* The one with a logical index, or NULL. */
struct bm_domain *bm_domains_find(const struct bm_domains *domains, int index);

#endif
