/* Lets the ranks of a node wait until all of them have left their PMIx server.
 *
 * A server of PMIx 5 counts a rank that disconnects as lost from every fence that is open. If a
 * faster rank has connected again by then, in MPI_Init or for another map, its fence ends early,
 * and the job aborts or hangs. So no rank may go on before the others have disconnected.
 *
 * PMIx cannot serve for that wait, and shared memory may be missing. Each rank therefore holds a
 * read lock on one byte of a file that the whole node sees. The kernel drops it if the rank dies.
 */
#ifndef BM_LAUNCH_DEPARTURE_H
#define BM_LAUNCH_DEPARTURE_H

#include <stdint.h>

struct bm_departure {
    int file;
    int64_t byte;
};

/* Take this rank's lock. Every rank of the job must call this before a fence, and equally often. */
struct bm_departure bm_departure_announce(const char *job);

/* Drop the lock, and wait until the node's other ranks have dropped theirs. */
void bm_departure_wait(struct bm_departure departure);

#endif
