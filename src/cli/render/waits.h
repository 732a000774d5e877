/* Prints the account of a hang: who waits for whom, and the ranks at the root. */
#ifndef BM_CLI_RENDER_WAITS_H
#define BM_CLI_RENDER_WAITS_H

#include "report/profile.h"

/* Print an empty line and then the account, which has at most a dozen lines. Prints nothing if no
 * rank waits. */
void cli_print_waits(FILE *out, const struct bm_profile *profile);

#endif
