/* Prints the command's error messages, once for the whole job, and chooses its exit codes. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli/cli.h"
#include "cli/live.h"
#include "launch/launcher.h"

const struct cli_live *cli_live;

bool cli_is_printing_rank(void)
{
    /* Under another MPI's launcher, each process has an MPI_COMM_WORLD of its own, so only the
     * launcher's variables tell which one is rank 0. */
    return cli_live && cli_live->size > 1 ? cli_live->rank == 0 : bm_launcher_detect().rank <= 0;
}

void cli_wait_for_printing_rank(void)
{
    if (!cli_is_printing_rank())
        nanosleep(&(struct timespec){.tv_nsec = 500L * 1000 * 1000}, NULL);
}

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char) *c))
            *c = '?';
    fprintf(stderr, "bindmap: %s\n", line);
}

int cli_fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (cli_is_printing_rank())
        print_line(format, arguments);
    va_end(arguments);
    return code;
}

int cli_fail_here(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return code;
}

int cli_exit_code(bindmap_status_t status)
{
    switch (status) {
    case BINDMAP_OK:
        return CLI_OK;
    case BINDMAP_ERR_ARGUMENT:
    case BINDMAP_ERR_INPUT:
    case BINDMAP_ERR_NO_FIT:
        return CLI_USAGE;
    default:
        return CLI_FAILURE;
    }
}

int cli_status(bindmap_status_t status, const char *what)
{
    if (status == BINDMAP_OK)
        return CLI_OK;
    return cli_fail(cli_exit_code(status), "%s%s%s", what ? what : "", what ? ": " : "",
                    bindmap_last_error());
}

int cli_flush(int code)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    clearerr(stdout);
    return cli_fail_here(CLI_FAILURE, "cannot write the output: %s", strerror(errno));
}
