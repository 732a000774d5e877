/* What a watcher does when the time of --hang-timeout is up. */
#ifndef BM_CLI_WATCHER_TIMEOUT_H
#define BM_CLI_WATCHER_TIMEOUT_H

#include "cli/watcher/watcher.h"

/* Print the account of the hang on standard error. rank has waited too long. The other nodes' parts
 * are used if they can be read in time. */
void cli_print_hang(const struct cli_watcher *watcher, const struct bm_watched_rank *rank);

/* Kill the node's ranks. The signal is one that a program cannot catch, so that the job is sure to
 * end, and with a failing status. */
void cli_kill_ranks(const struct cli_watcher *watcher);

#endif
