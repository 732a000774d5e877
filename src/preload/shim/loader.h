/* Loading the real work into a process that turns out to use MPI. */
#ifndef BM_PRELOAD_SHIM_LOADER_H
#define BM_PRELOAD_SHIM_LOADER_H

#include "preload/shim/shim.h"

/* The function that stands behind an intercepted name. If the program is built for another MPI,
 * or bindmap is not whole, the process ends with a message: the call cannot be made. forget makes
 * the caller ask again for every name. */
void *bm_loader_find(const char *name, void (*forget)(void));

#endif
