/* Which processes are known to run bindmap: those of this job that pass the presence check
 * (presence.h), and those on both sides of a spawn whose handshake has succeeded (handshake.h).
 *
 * The answers come from local knowledge, since a process without bindmap would never reply to a
 * question. All members of a communicator must still come to the same conclusion. */
#ifndef BM_PRELOAD_KNOWN_JOBS_H
#define BM_PRELOAD_KNOWN_JOBS_H

#include <mpi.h>
#include <stdbool.h>

/* Record that both groups of the intercommunicator run bindmap. All of their processes call this,
 * or none does. It does not communicate. Returns an MPI error code. */
int bm_known_jobs_add(MPI_Comm inter);

/* Whether all processes of an intracommunicator lie in this job, or in one recorded
 * intercommunicator. They have then all recorded that same one, and so agree. The union of two
 * would not do, since some of its processes know of only one. */
bool bm_known_jobs_contain(MPI_Comm comm);

/* Whether all processes of an intracommunicator lie in this job and run bindmap. */
bool bm_own_job_contains(MPI_Comm comm);

/* Forget the recorded groups, as MPI ends. */
void bm_known_jobs_clear(void);

#endif
