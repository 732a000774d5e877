/* What all subcommands share: exit codes, messages and options. */
#ifndef BM_CLI_CLI_H
#define BM_CLI_CLI_H

#include <stdbool.h>

#include "bindmap.h"
#include "util/mpi_name.h"

enum {
    CLI_CONTINUE = -1, /* from cli_parse: not an exit code */
    CLI_OK = 0,
    CLI_FAULT = 1, /* check found one */
    CLI_USAGE = 2, /* bad usage or input */
    CLI_FAILURE = 3
};

/* Subcommands. argv[0] is the subcommand's name, and the result is the exit code. */
int cli_show(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_plan(int argc, char **argv);
int cli_order(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_run_spawned(int argc, char **argv);
int cli_explain(int argc, char **argv);
int cli_bench(int argc, char **argv);
int cli_tune(int argc, char **argv);

/* ---- Messages ---- */

/* Whether this process prints for the job: it is rank 0, or there is no launcher. */
bool cli_is_printing_rank(void);

/* A launcher can end the job at the first rank that fails, before rank 0 has said why. Where MPI
 * does not keep the ranks together, this gives it a head start. */
void cli_wait_for_printing_rank(void);

/* For a failure that every rank meets: the speaker prints "bindmap: LINE". Gives code. */
int cli_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a failure that only this rank may meet: it prints, whatever its rank. Gives code. */
int cli_fail_here(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The exit code for a status of the library. */
int cli_exit_code(bindmap_status_t status);

/* CLI_OK for BINDMAP_OK. Otherwise cli_fail with "WHAT: " (unless NULL) and the last error. */
int cli_status(bindmap_status_t status, const char *what);

/* Flush standard output. Gives code, or CLI_FAILURE with a message if output was lost. */
int cli_flush(int code);

/* ---- Options ---- */

/* Set one of flag, text and number. A list of options ends with {0}. */
struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* its name in the help; NULL for a flag */
    const char *help;
    char letter; /* or 0 */
    bool *flag;
    const char **text;
    int *number;
    int min, max; /* of the number */
};

struct cli_syntax {
    const char *usage; /* "mpiexec -n N bindmap show [OPTION...]" */
    const char *about; /* a paragraph for the help, with its own line breaks */
    const struct cli_option *options;
};

/* Store the options of argv, up to "--" or the first operand, whose position goes to *operand; if
 * operand is NULL, operands are an error. Gives CLI_CONTINUE, or the exit code after --help,
 * --version or a message. */
int cli_parse(const struct cli_syntax *syntax, int argc, char **argv, int *operand);

void cli_print_version(void);

#endif
