/* Loading the real work into a process that turns out to use MPI. */
#ifndef BM_PRELOAD_LOADER_H
#define BM_PRELOAD_LOADER_H

/* For a program that cannot start; they are the command's. */
enum {
    BM_EXIT_BAD_INPUT = 2,
    BM_EXIT_FAILURE = 3
};

/* The function that stands behind an intercepted name. If the program is built for another MPI,
 * or bindmap is not whole, the process ends with a message: the call cannot be made. */
void *bm_loader_find(const char *name);

#endif
