/* Words the shares of a job's core time, for the text and the picture. */
#ifndef BM_CLI_RENDER_ANSWER_SHARES_H
#define BM_CLI_RENDER_ANSWER_SHARES_H

#include "cli/render/phrases.h"
#include "report/core_time.h"

/* Round the shares to whole percentages that add up to 100. */
void cli_round_shares(const struct bm_core_time *time, int percent[BM_CORE_USES]);

/* "61% of the job's core time was useful; 37% went to waiting for slower ranks, ..." */
struct cli_phrase cli_shares_phrase(const struct bm_core_time *time);

/* Print a headline, and a bar for each share. */
void cli_print_shares(FILE *out, const struct bm_core_time *time);

#endif
