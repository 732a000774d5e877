/* What passes between libbindmap-preload and the libbindmap-interpose that it loads. */
#ifndef BM_PRELOAD_SHIM_SHIM_H
#define BM_PRELOAD_SHIM_SHIM_H

#include <stdbool.h>

/* For a program that cannot start; they are the command's. */
enum {
    BM_EXIT_BAD_INPUT = 2,
    BM_EXIT_FAILURE = 3
};

/* Who else defines an intercepted name. */
struct bm_definition {
    void *next;       /* the function that ours hides: a tool's or the MPI's; NULL if none */
    const char *tool; /* the file of a PMPI tool that wraps it, or NULL */
    bool is_ahead;    /* the program's calls go to the tool, and may never reach us */
};

struct bm_shim {
    /* A search that is not thorough can miss libraries that plug-ins have loaded. */
    struct bm_definition (*look_up)(const char *name, bool is_thorough);
    /* Ask for each name's route again, at its next call. */
    void (*forget)(void);
};

/* All that libbindmap-interpose exports: the function to call for name, or NULL. */
void *bindmap_route(const struct bm_shim *shim, const char *name);

/* Its route is an int (*)(int code), to call with the result of PMPI_Init. */
#define BM_START_NAME "start"

#endif
