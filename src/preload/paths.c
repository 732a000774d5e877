/* Finds bindmap's files relative to the program or library that this code is linked into. */
#include "preload/paths.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Returns the folder of the program or library that holds this code, or NULL. Each links its own
 * copy of this file. The dynamic linker records a library's folder when it loads it, so a later
 * chdir does no harm. */
static const char *own_folder(char buffer[PATH_MAX])
{
    static const char anchor;
    Dl_info info;
    struct link_map *object;
    if (!dladdr1(&anchor, &info, (void **) &object, RTLD_DL_LINKMAP))
        return NULL;
    if (!object->l_name[0])
        return realpath("/proc/self/exe", buffer) ? dirname(buffer) : NULL;
    return dlinfo(object, RTLD_DI_ORIGIN, buffer) == 0 ? buffer : NULL;
}

bool bm_path_find(const char *const *candidates, char path[PATH_MAX])
{
    char buffer[PATH_MAX], joined[2 * PATH_MAX];
    const char *folder = own_folder(buffer);
    for (; folder && *candidates; candidates++) {
        struct stat file;
        snprintf(joined, sizeof joined, "%s/%s", **candidates == '/' ? "" : folder, *candidates);
        if (realpath(joined, path) && stat(path, &file) == 0 && S_ISREG(file.st_mode))
            return true;
    }
    return false;
}

/* The candidates are for the build tree, a moved installation, and the configured prefix. */
bool bm_path_find_preload(char path[PATH_MAX])
{
    static const char *const candidates[] = {".libs/" BM_PRELOAD_LIBRARY,
                                             BM_TO_LIB "/" BM_PRELOAD_LIBRARY,
                                             BM_LIBDIR "/" BM_PRELOAD_LIBRARY, NULL};
    return bm_path_find(candidates, path);
}
