/* For the processes that bindmap leaves running beside a rank. */
#ifndef BM_CLI_DETACH_H
#define BM_CLI_DETACH_H

/* Close all descriptors but these two and standard error. A launcher learns that a rank has ended
 * when its connection or a pipe closes, so no other process may hold those open. */
void cli_close_all_but(int first, int second);

#endif
