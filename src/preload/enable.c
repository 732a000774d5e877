/* Adds libbindmap-preload to LD_PRELOAD, for `bindmap run`. */
#include "preload/enable.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/paths.h"
#include "preload/variables.h"
#include "util/error.h"
#include "util/settings.h"

/* Set variable to "head:tail", or to just one of them if the other is NULL. */
static bindmap_status_t set_list(const char *variable, const char *head, const char *tail)
{
    char *value;
    if (asprintf(&value, "%s%s%s", head ? head : "", head && tail ? ":" : "", tail ? tail : "") < 0)
        return bm_fail_memory();
    unsetenv(variable); /* removes every definition, if there are several */
    int failed = setenv(variable, value, 1);
    free(value);
    return failed ? bm_fail_memory() : BINDMAP_OK;
}

/* Returns the value of LD_PRELOAD that the dynamic linker will use, or NULL. EZTrace leaves two
 * definitions, of which the dynamic linker takes the last, and getenv the first. */
static const char *existing_preloads(void)
{
    static const char name[] = "LD_PRELOAD=";
    const char *value = NULL;
    for (char **entry = environ; entry && *entry; entry++)
        if (!strncmp(*entry, name, strlen(name)))
            value = *entry + strlen(name);
    return value && *value ? value : NULL;
}

/* Add library to the existing preloads. Those stay first, unless one of them is a PMPI tool, which
 * this process has then loaded too. bindmap must come before a tool: it passes calls on to the
 * tool, but the tool would call PMPI_ functions and so bypass bindmap. */
static bindmap_status_t add_preload(const char *existing, const char *library)
{
    Dl_info init;
    bool has_tool = existing && dladdr(dlsym(RTLD_DEFAULT, "MPI_Init"), &init) &&
                    strstr(existing, basename(init.dli_fname));
    bindmap_status_t status =
        set_list("LD_PRELOAD", has_tool ? library : existing, has_tool ? existing : library);
    /* AddressSanitizer refuses to start unless it is the first library, since an earlier one could
     * replace its functions. Turn that check off. */
    return status
               ? status
               : set_list("ASAN_OPTIONS", "verify_asan_link_order=0", bm_setting("ASAN_OPTIONS"));
}

bindmap_status_t bm_preload_enable(void)
{
    char process[16];
    snprintf(process, sizeof process, "%d", getpid());
    if (setenv(BM_VARIABLE_COMMAND, process, 1) != 0)
        return bm_fail_memory();
    const char *existing = existing_preloads();
    if (existing && strstr(existing, BM_PRELOAD_LIBRARY))
        return BINDMAP_OK;
    char path[PATH_MAX];
    if (!bm_path_find_preload(path))
        return bm_fail(BINDMAP_ERR_SYSTEM, BM_PRELOAD_LIBRARY
                       " is neither in " BM_TO_LIB " beside the command nor in " BM_LIBDIR
                       ": install bindmap again");
    if (strchr(path, ':'))
        return bm_fail(BINDMAP_ERR_SYSTEM,
                       "%s cannot be preloaded from a path with a colon: move bindmap", path);
    if (!strchr(path, ' '))
        return add_preload(existing, path);

    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    *strrchr(path, '/') = '\0';
    bindmap_status_t status = set_list("LD_LIBRARY_PATH", bm_setting("LD_LIBRARY_PATH"), path);
    return status ? status : add_preload(existing, BM_PRELOAD_LIBRARY);
}
