/* Finding and loading back ends. A back end is a folder with the modules that are compiled for one
 * ABI of MPI. They name no MPI library, and so work with whichever one the process has loaded. This
 * code needs only libc. */
#ifndef BM_PRELOAD_BACKEND_BACKEND_H
#define BM_PRELOAD_BACKEND_BACKEND_H

#include <limits.h>
#include <stdbool.h>

#include "preload/backend/abi.h"

/* The module that the preload loads into a program. */
#define BM_BACKEND_INTERPOSE "libbindmap-interpose.so"
/* The module with the bindmap command, for the subcommands that start MPI. */
#define BM_BACKEND_COMMAND "libbindmap-command.so"
/* A library that only links the MPI on which the back end was built. The command loads it if it
 * finds no MPI beside the launcher. */
#define BM_BACKEND_DEFAULT_MPI "libbindmap-default-mpi.so"

/* Set path to a module of the back end for abi. Returns false if that is not installed. */
bool bm_backend_find(const struct bm_abi *abi, const char *module, char path[PATH_MAX]);

/* Load a module of the back end that fits mpi, the handle of a loaded MPI library, and bind the
 * module's MPI calls to that library. Returns the module's function of the name entry. If there is
 * no such back end or it cannot be used, returns NULL, and bindmap_last_error says why. */
void *bm_backend_load(void *mpi, const char *module, const char *entry);

#endif
