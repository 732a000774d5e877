/* The options that `plan` and `run --place` have in common. */
#ifndef BM_CLI_PLACE_OPTIONS_H
#define BM_CLI_PLACE_OPTIONS_H

#include "cli/cli.h"
#include "place/node.h"

/* Entries for an array of struct cli_option; place_options is a struct bm_place_options. */
#define CLI_PLACE_OPTIONS(place_options)                                                           \
    {"threads",                                                                                    \
     "K",                                                                                          \
     "threads of each rank (default: OMP_NUM_THREADS, or all its cores)",                          \
     .number = &(place_options).threads,                                                           \
     .min = 1,                                                                                     \
     .max = BM_MAX_THREADS},                                                                       \
        {"cpu-kind", "KIND", "use only performance or efficiency cores",                           \
         .text = &(place_options).cpu_kind},                                                       \
        {"within", "CPUS", "use only these CPUs, like 0-7,16-23",                                  \
         .text = &(place_options).within},                                                         \
        {"reserve", "N[/LEVEL]",                                                                   \
         "leave the first N cores (of each package, numa or l3) to the system",                    \
         .text = &(place_options).reserve},                                                        \
        {"smt", "MODE", "off: one hardware thread of each core; on: a thread on every one",        \
         .text = &(place_options).smt},                                                            \
        {"memory", "POLICY", "local, bind, interleave or bandwidth",                               \
         .text = &(place_options).memory},                                                         \
    {                                                                                              \
        "ranks-per-gpu", "N", "give each rank one GPU, which up to N ranks share",                 \
            .number = &(place_options).ranks_per_gpu, .min = 1, .max = BM_MAX_NODE_RANKS           \
    }

#endif
