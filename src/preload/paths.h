/* The command and the preload libraries find one another by relative paths, so that they work
 * from any prefix and in the build tree. */
#ifndef BM_PRELOAD_PATHS_H
#define BM_PRELOAD_PATHS_H

#include <limits.h>
#include <stdbool.h>

/* Set path to the first existing file among candidates, which end with NULL and are absolute or
 * relative to the folder of the calling program or library. */
bool bm_path_find(const char *const *candidates, char path[PATH_MAX]);

#define BM_PRELOAD_LIBRARY "libbindmap-preload.so"

/* Set path to the preload library, beside which the back ends are too. */
bool bm_path_find_preload(char path[PATH_MAX]);

#endif
