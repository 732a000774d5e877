/* The `bindmap` executable: it handles a plain `bindmap run` itself, and executes bindmap-main for
 * everything else. It links only libc, since loading MPI, hwloc and the rest would be most of what
 * `bindmap run` costs a short job. If the plain run fails, bindmap-main tries it again and prints
 * the error. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "preload/enable.h"
#include "preload/paths.h"
#include "preload/shim/shim.h"
#include "preload/variables.h"
#include "util/settings.h"

#define MAIN "bindmap-main"

/* Return the program's command line if this is `bindmap run` with no options and no BINDMAP_RULES
 * to check. Otherwise return NULL. */
static char **plain_run_command(int argc, char **argv)
{
    if (argc < 3 || strcmp(argv[1], "run") != 0 || bm_setting("BINDMAP_RULES"))
        return NULL;
    if (!strcmp(argv[2], "--"))
        return argc > 3 ? argv + 3 : NULL;
    return argv[2][0] == '-' ? NULL : argv + 2;
}

int main(int argc, char **argv)
{
    char **program = plain_run_command(argc, argv);
    if (program && bm_preload_enable() == BINDMAP_OK)
        execvp(program[0], program);

    /* A rank waits for the process that it has started as its node's watcher, so that one must end
     * at once. A launcher ends a job by signalling each rank's process group, which the watcher
     * leaves. */
    if (argc == 2 && !strcmp(argv[1], BM_WATCHER_COMMAND) && (setsid(), fork()) != 0)
        return 0;

    static const char *const candidates[] = {MAIN, BM_BIN_TO_MAIN "/" MAIN, BM_MAIN_DIR "/" MAIN,
                                             NULL};
    char path[PATH_MAX];
    bool is_found = bm_path_find(candidates, path);
    if (is_found)
        execv(path, argv);
    fprintf(stderr, "bindmap: %s: %s; install bindmap again\n",
            is_found ? path : BM_MAIN_DIR "/" MAIN, strerror(is_found ? errno : ENOENT));
    return BM_EXIT_FAILURE;
}
