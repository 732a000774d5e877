/* Loading the real work into a process that turns out to use MPI. */
#ifndef BM_PRELOAD_LOADER_H
#define BM_PRELOAD_LOADER_H

/* The function that stands behind an intercepted name. If the program is built for another MPI,
 * or bindmap is not whole, the process ends with a message: the call cannot be made. */
void *bm_loader_find(const char *name);

#endif
