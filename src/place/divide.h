/* Divide a node's cores among ranks, tier by tier. */
#ifndef BM_PLACE_DIVIDE_H
#define BM_PLACE_DIVIDE_H

#include "topo/machine.h"

/* What is handed out whole: the usable CPUs of one core, or a single CPU. */
struct bm_unit {
    const struct bm_cpu *const *cpus;
    int cpu_count;
    int efficiency; /* of its kind */
    bool has_gpu;   /* one is near */
};

struct bm_unit_range {
    int first;
    int count;
};

struct bm_division {
    const struct bm_unit *units; /* by NUMA node, then fastest first, then in logical order */
    int unit_count;
    int min_units; /* the least units for a rank */
    bool is_exact; /* a rank gets no more than that */
};

/* The most ranks that fit. Where ranks are as many as the NUMA nodes, none may span two. */
int bm_division_capacity(const struct bm_division *division);

/* Write the units of each of ranks ranks, which must fit, to spans. */
bindmap_status_t bm_divide(const struct bm_division *division, int ranks,
                           struct bm_unit_range *ranges);

#endif
