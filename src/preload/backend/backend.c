/* Finds the back end for an MPI library, and loads one of its modules. */
#include "preload/backend/backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/backend/connector.h"
#include "preload/paths.h"
#include "util/error.h"

/* The folder's name has bindmap's version, so that a back end which an older release left in the
 * same prefix is never loaded. */
bool bm_backend_find(const struct bm_abi *abi, const char *module, char path[PATH_MAX])
{
    char preload[PATH_MAX];
    return bm_path_find_preload(preload) &&
           snprintf(path, PATH_MAX, "%s/" BM_BACKENDS "/%s/%s", dirname(preload), abi->name,
                    module) < PATH_MAX &&
           access(path, F_OK) == 0;
}

void *bm_backend_load(void *mpi, const char *module, const char *entry)
{
    struct link_map *library;
    dlinfo(mpi, RTLD_DI_LINKMAP, &library);
    const struct bm_abi *abi = bm_abi_of(mpi);
    char path[PATH_MAX];
    if (!abi || !bm_backend_find(abi, module, path)) {
        bm_error_set("%s uses %s (%s), for which this bindmap has no back end",
                     program_invocation_short_name, abi ? abi->title : "an MPI of an unknown ABI",
                     library->l_name);
        return NULL;
    }
    void *handle = bm_connector_open(path, library->l_name);
    if (!handle)
        return NULL;
    /* Every module has this function of comm/running.h. */
    const char *(*misfit)(void) = dlsym(handle, "bm_backend_misfit");
    void *function = misfit ? dlsym(handle, entry) : NULL;
    const char *reason = function ? misfit() : "it is not one of bindmap's modules";
    if (reason)
        bm_error_set("%s cannot be used: %s", path, reason);
    return reason ? NULL : function;
}
