/* Divide a node's cores among ranks that all need the same number. divide.c describes the
 * method. */
#ifndef BM_PLACE_DIVIDE_H
#define BM_PLACE_DIVIDE_H

#include "topo/machine.h"

/* The smallest thing that a rank can get: the usable CPUs of one core, or a single CPU. */
struct bm_unit {
    const struct bm_cpu *const *cpus;
    int cpu_count;
    int efficiency; /* of its CPU kind, as hwloc ranks them: higher is faster */
    bool has_gpu;   /* a GPU is local to it */
};

struct bm_unit_range {
    int first;
    int count;
};

/* The units to divide, and how many each rank needs. */
struct bm_division {
    /* Sorted by NUMA node, then fastest first, then in logical order. */
    const struct bm_unit *units;
    int unit_count;
    int min_units;       /* for each rank */
    bool is_exact;       /* a rank gets exactly min_units, and the other units stay idle */
    bool spans_packages; /* a rank with several NUMA nodes can have them in several packages */
};

/* Return the most ranks that fit. A rank may span NUMA nodes only if there are fewer ranks than
 * NUMA nodes. */
int bm_division_capacity(const struct bm_division *division);

/* Write the units of each rank to ranges. ranks must not exceed bm_division_capacity. */
bindmap_status_t bm_divide(const struct bm_division *division, int ranks,
                           struct bm_unit_range *ranges);

#endif
