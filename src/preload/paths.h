/* The command and the preload libraries find one another by relative paths, so that they work
 * from any prefix and in the build tree. */
#ifndef BM_PRELOAD_PATHS_H
#define BM_PRELOAD_PATHS_H

#include <limits.h>
#include <stdbool.h>

/* Set path to the first existing file among candidates, which end with NULL and are absolute or
 * relative to the folder of the calling program or library. */
bool bm_path_find(const char *const *candidates, char path[PATH_MAX]);

/* In libbindmap-interpose: set path to the bindmap command. */
#define bm_path_find_command(path)                                                                 \
    bm_path_find((const char *[]){BM_LIB_TO_BIN "/bindmap", "../bindmap", NULL}, path)

#endif
