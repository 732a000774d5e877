/* bindmap run --place: apply the plan to this process, which then becomes the program. */
#ifndef BM_CLI_RUN_PLACE_H
#define BM_CLI_RUN_PLACE_H

#include "cli/wishes.h"

struct cli_placing {
    bool is_wanted;
    bool hides_gpus;
    struct cli_wishes wishes;
};

/* Rows for a list of options; placing is a struct cli_placing. */
#define CLI_PLACE_OPTIONS(placing)                                                                 \
    {"place", NULL, "bind CPUs, threads, memory and GPUs as 'bindmap plan' would",                 \
     .flag = &(placing).is_wanted},                                                                \
        CLI_WISH_OPTIONS((placing).wishes),                                                        \
    {                                                                                              \
        "hide-gpus", NULL, "show each rank only its own GPUs", .flag = &(placing).hides_gpus       \
    }

/* All ranks of a node call it. Gives an exit code; a failure has been printed. Does nothing unless
 * placing is wanted. */
int cli_place(const struct cli_placing *placing);

#endif
