/* Prints which run a profile is of, and which of its parts cannot be trusted. */
#ifndef BM_CLI_RENDER_ANSWER_RUN_H
#define BM_CLI_RENDER_ANSWER_RUN_H

#include "cli/render/phrases.h"

/* Print the run's command, job, start and state, and then its faulty parts. A profile that has no
 * run prints nothing. */
void cli_print_run(FILE *out, const struct bm_report *report);

/* Print a line for each faulty part or, if there are many, for each kind of fault. */
void cli_print_faulty_parts(FILE *out, const struct bm_report *report);

/* The command as a shell would take it, cut short if it is long. The profile must have one. */
struct cli_phrase cli_command_phrase(const struct bm_profile_run *run);

/* "Finished after 3.1 s", or "Running for 12 s; last saved 1 s ago" */
struct cli_phrase cli_state_phrase(const struct bm_profile *profile);

#endif
