/* Finding out whether every rank of the job runs bindmap.
 *
 * A rank without it would never join our set-up, and would take our messages for its program's. So
 * on one node no message is sent to find out: each rank opens a socket before it starts MPI, which
 * no rank leaves before all have entered, and then looks for the sockets of the others. On several
 * nodes that cannot be done, and a rank that does not answer in time ends the job. */
#ifndef BM_PRELOAD_PRESENCE_H
#define BM_PRELOAD_PRESENCE_H

#include <mpi.h>
#include <stdbool.h>

/* Call this before MPI or a session is started. */
void bm_presence_announce(void);

/* After MPI_Init: combine size bytes of all ranks with a bitwise "or". Collective. If a rank lacks
 * bindmap, it gives false on all the others, one of which tells the user; or it ends the job. */
bool bm_presence_check(void *bytes, int size);

/* Whether a rank of the job runs bindmap. It is local. All ranks that share a communicator with
 * that rank get the same answer. */
bool bm_presence_has_rank(int rank);

/* Whether bm_presence_has_rank cannot tell, and only trusts. */
bool bm_presence_needs_messages(void);

/* In that case, for a communicator of ranks of the job that was made in a session: end the job if
 * one of them lacks bindmap. Collective. */
void bm_presence_check_members(MPI_Comm comm);

#endif
