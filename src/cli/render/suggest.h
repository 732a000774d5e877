/* Prints the commands that bindmap suggests, as lines that can be pasted into a shell. */
#ifndef BM_CLI_RENDER_SUGGEST_H
#define BM_CLI_RENDER_SUGGEST_H

#include <stdio.h>

#include "report/report.h"

/* Print the words of command, which ends with NULL, so that a shell reads the same words back. No
 * line ending is added. Control characters and invalid bytes never reach the terminal: they are
 * written as escapes such as $'\033', which bash, zsh and ksh understand. */
void cli_print_command(FILE *out, char *const *command);

/* Print an indented line that starts the job of a profile again, in a better order. path is the
 * profile's. command is the user's program with its arguments, or NULL if that is unknown. */
void cli_suggest_order(FILE *out, const struct bm_report *report, const char *path,
                       char *const *command);

#endif
