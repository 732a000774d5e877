/* What passes between libbindmap-preload and the libbindmap-interpose that it loads. */
#ifndef BM_PRELOAD_SHIM_SHIM_H
#define BM_PRELOAD_SHIM_SHIM_H

#include <limits.h>
#include <stdbool.h>

/* The exit codes for a program that cannot start, which are those of the bindmap command. */
enum {
    BM_EXIT_BAD_INPUT = 2,
    BM_EXIT_FAILURE = 3
};

/* The other definitions of an intercepted name. */
struct bm_definition {
    void *next;       /* the function that ours hides: a tool's or the MPI's */
    void *pmpi;       /* the MPI's function of the same name with a P in front */
    const char *tool; /* the file of a PMPI tool that wraps it, or NULL */
    bool is_ahead;    /* the program's calls go to the tool, and may never reach us */
    bool has_fortran; /* a Fortran binding calls PMPI_X, and so bypasses the tool */
};

struct bm_pins;

/* What libbindmap-preload gives libbindmap-interpose. */
struct bm_shim {
    void *mpi; /* the handle of the MPI library, for dlsym */
    /* Set path to the bindmap command. Returns false if it is not found. */
    bool (*find_command)(char path[PATH_MAX]);
    /* Returns the other definitions of an intercepted name that starts with "MPI_". */
    struct bm_definition (*look_up)(const char *name);
    /* Make each intercepted function call bindmap_route again at its next call. */
    void (*reset_targets)(void);
    /* Copy the list of the threads that the program has pinned to shared, and keep it there. */
    void (*share_pins)(struct bm_pins *shared);
};

/* Returns the function to call for an intercepted name. It is the entry point of
 * libbindmap-interpose. A name that starts with "PMPI_" stands for the calls that the preload has
 * redirected to itself: those of a Fortran binding, and those by which a tool starts MPI. */
void *bindmap_route(const struct bm_shim *shim, const char *name);

#endif
