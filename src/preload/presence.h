/* The presence check, which finds out whether every rank of the job runs bindmap.
 *
 * A rank without bindmap would never join our set-up, and would mistake our messages for its
 * program's. So on one node the check sends no message. Each rank opens a socket before it calls
 * MPI_Init, which no rank leaves before all have entered it, and afterwards looks for the sockets
 * of the others. On several nodes that cannot be done, and a rank that does not answer in time ends
 * the job. */
#ifndef BM_PRELOAD_PRESENCE_H
#define BM_PRELOAD_PRESENCE_H

#include <mpi.h>
#include <stdbool.h>

/* Open this rank's socket. Call this before MPI or a session is started. */
void bm_presence_announce(void);

/* After MPI_Init: check that all ranks run bindmap, and combine their size bytes with a bitwise
 * "or". Collective. If a rank lacks bindmap, then on one node this returns false on all the others,
 * one of which tells the user. On several nodes it ends the job. */
bool bm_presence_check(void *bytes, int size);

/* Whether a rank of the job runs bindmap. It sends no MPI message. All ranks that share a
 * communicator with that rank get the same answer. */
bool bm_presence_has_rank(int rank);

/* Whether bm_presence_has_rank has no way to tell, and so assumes that every rank runs bindmap. */
bool bm_presence_needs_messages(void);

/* If bm_presence_needs_messages, call this for a communicator of the job's ranks that was created
 * in a session. It ends the job if one of them lacks bindmap. Collective. */
void bm_presence_check_members(MPI_Comm comm);

#endif
