/* Prints what would make a profiled job faster. */
#ifndef BM_CLI_RENDER_ANSWER_ACTIONS_H
#define BM_CLI_RENDER_ANSWER_ACTIONS_H

#include "cli/render/answer/traffic.h"
#include "report/core_time.h"

/* All that is worked out from a profile before any of it is printed. */
struct cli_analysis {
    const struct bm_report *report;
    const char *path; /* the profile's, for the command lines that are suggested */
    struct bm_core_time time;
    struct cli_traffic_totals traffic;
};

/* Print at most three actions, the largest gain first, each with a line to paste. A blank line
 * follows them. Nothing is printed for a sound run. */
void cli_print_actions(FILE *out, const struct cli_analysis *analysis);

#endif
