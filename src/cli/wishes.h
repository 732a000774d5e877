/* The options that `plan` and `run --place` have in common. */
#ifndef BM_CLI_WISHES_H
#define BM_CLI_WISHES_H

#include "cli/cli.h"
#include "place/node.h"

/* Rows for a list of options; wishes is a struct bm_wishes. */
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
        {"reserve", "N[/LEVEL]",                                                                   \
         "leave the first N cores (of each package, numa or l3) to the system",                    \
         .text = &(wishes).reserve},                                                               \
        {"smt", "MODE", "off: one hardware thread of each core; on: a thread on every one",        \
         .text = &(wishes).smt},                                                                   \
        {"memory", "POLICY", "local, bind, interleave or bandwidth", .text = &(wishes).memory},    \
    {                                                                                              \
        "ranks-per-gpu", "N", "give each rank one GPU, which up to N ranks share",                 \
            .number = &(wishes).ranks_per_gpu, .min = 1, .max = BM_MAX_NODE_RANKS                  \
    }

#endif
