/* What `plan` and `run --place` have in common: the request. */
#ifndef BM_CLI_PLAN_H
#define BM_CLI_PLAN_H

#include "cli/cli.h"
#include "place/places.h"
#include "place/plan.h"

struct cli_wishes {
    int threads;
    int ranks_per_gpu;
    const char *cpu_kind;
    const char *within;
};

/* Rows for a list of options; wishes is a struct cli_wishes. */
#define CLI_WISH_OPTIONS(wishes)                                                                   \
    {"threads",                                                                                    \
     "K",                                                                                          \
     "threads of each rank (default: OMP_NUM_THREADS, or all its cores)",                          \
     .number = &(wishes).threads,                                                                  \
     .min = 1,                                                                                     \
     .max = BM_MAX_THREADS},                                                                       \
        {"cpu-kind", "KIND", "use only performance or efficiency cores",                           \
         .text = &(wishes).cpu_kind},                                                              \
        {"within", "CPUS", "use only these CPUs, like 0-7,16-23", .text = &(wishes).within},       \
    {                                                                                              \
        "ranks-per-gpu", "N", "give each rank one GPU, which up to N ranks share",                 \
            .number = &(wishes).ranks_per_gpu, .min = 1, .max = BM_MAX_NODE_RANKS                  \
    }

/* Set the threads and the core type of request from wishes and OMP_NUM_THREADS, and take from cpus
 * those that --within or the machine rule out. */
bindmap_status_t cli_wishes_read(const struct cli_wishes *wishes, const bindmap_machine_t *machine,
                                 struct bm_plan_request *request, hwloc_bitmap_t cpus);

/* Set cpus to those that the machine's cgroup allows. */
bindmap_status_t cli_allowed_cpus(const bindmap_machine_t *machine, hwloc_bitmap_t cpus);

#endif
