/* Starts the command again, in a process that has MPI. That must be a new process: an MPI may need
 * its own version of a library that bindmap-main has loaded already, such as hwloc. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/live.h"
#include "preload/paths.h"

#define PROGRAM "bindmap-mpi"

char **cli_arguments;

int cli_restart_with_mpi(void)
{
    char path[PATH_MAX];
    bool is_found = bm_path_find((const char *[]){PROGRAM, NULL}, path);
    if (is_found)
        execv(path, cli_arguments);
    return cli_fail_here(CLI_FAILURE, "%s: %s; install bindmap again", is_found ? path : PROGRAM,
                         strerror(is_found ? errno : ENOENT));
}
