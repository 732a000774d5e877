/* Making the MPI give up the CPU where its progress loop finds nothing to do. The program's calls
 * are not touched, so every call that waits is covered, and no result changes. */
#ifndef BM_PRELOAD_IDLE_YIELD_H
#define BM_PRELOAD_IDLE_YIELD_H

#include <stdbool.h>

/* Make the MPI call bm_idle from now on, in this process. Unless yields, it calls bm_idle_alone,
 * which only lends. This does nothing on an MPI whose progress loop bindmap does not know. */
void bm_yield_start(bool yields);

#endif
