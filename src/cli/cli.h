/* What all subcommands share: exit codes, messages and options. */
#ifndef BM_CLI_CLI_H
#define BM_CLI_CLI_H

#include <stdbool.h>

#include "bindmap.h"

enum {
    CLI_CONTINUE = -1, /* cli_parse found no reason to stop; this is not an exit code */
    CLI_OK = 0,
    CLI_FAULT = 1, /* `bindmap check` found a fault in the placement */
    CLI_USAGE = 2, /* bad usage or input */
    CLI_FAILURE = 3
};

/* Subcommands. argv[0] is the subcommand's name, and the result is the exit code. */
int cli_show(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_top(int argc, char **argv);
int cli_plan(int argc, char **argv);
int cli_order(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_run_spawned(int argc, char **argv);
int cli_watch_node(int argc, char **argv);
int cli_explain(int argc, char **argv);
int cli_bench(int argc, char **argv);
int cli_tune(int argc, char **argv);

/* ---- Messages ---- */

/* Whether this process prints for the job: it is rank 0, or there is no launcher. */
bool cli_is_printing_rank(void);

/* Sleep for half a second, except on the printing rank. A launcher can end the job as soon as one
 * rank fails, before rank 0 has printed the reason. Call this before failing where no MPI call
 * synchronizes the ranks. */
void cli_wait_for_printing_rank(void);

/* Report a failure that all ranks have: only the printing rank prints "bindmap: MESSAGE" on
 * standard error. Returns code. */
int cli_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Report a failure that other ranks may not have: the caller prints it, whatever its rank. Returns
 * code. */
int cli_fail_here(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The exit code for a status of the library. */
int cli_exit_code(bindmap_status_t status);

/* Turn a status into an exit code. After a failure, also print bindmap_last_error() through
 * cli_fail, with the prefix "WHAT: " unless what is NULL. */
int cli_status(bindmap_status_t status, const char *what);

/* Flush standard output. Returns code, or CLI_FAILURE with a message if output was lost. */
int cli_flush(int code);

/* ---- Options ---- */

/* One option of a subcommand. Set exactly one of flag, text and number: it points to where the
 * parsed value is stored. An array of options ends with {0}. */
struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* the argument's name in the help, like "FILE"; NULL for a flag */
    const char *help;
    char letter; /* the short option, or 0 */
    bool *flag;
    const char **text;
    int *number;
    int min, max; /* the valid range of number */
};

struct cli_syntax {
    const char *usage; /* "mpiexec -n N bindmap show [OPTION...]" */
    const char *about; /* a paragraph for the help, with its own line breaks */
    const struct cli_option *options;
};

/* Parse and store the options in argv, up to "--" or the first operand. The index of that operand
 * goes to *operand; if operand is NULL, operands are an error. Returns CLI_CONTINUE if the
 * subcommand should run, or the exit code after --help, --version or an error message. */
int cli_parse(const struct cli_syntax *syntax, int argc, char **argv, int *operand);

void cli_print_version(void);

#endif
