/* Prints the table of `bindmap top`. */
#ifndef BM_CLI_RENDER_TOP_H
#define BM_CLI_RENDER_TOP_H

#include "report/report.h"

/* Print a line of column headings, and then a block for each set of alike nodes, with a row for
 * each set of alike ranks. With all set, nothing is folded. report must be a finished one with
 * a profile. */
bindmap_status_t cli_print_top(FILE *out, const struct bm_report *report, bool all);

#endif
