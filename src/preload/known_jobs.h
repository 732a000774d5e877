/* Which processes are known to run bindmap: those of this job that answer the roll call, and those
 * on both sides of a spawn whose handshake has succeeded. Nobody can be asked, since a process
 * without bindmap would never answer, and all members of a communicator must come to the same
 * conclusion. */
#ifndef BM_PRELOAD_KNOWN_JOBS_H
#define BM_PRELOAD_KNOWN_JOBS_H

#include <mpi.h>
#include <stdbool.h>

/* Note that both groups of the intercommunicator run bindmap. All of their processes call this, or
 * none does. Local; gives an MPI error code. */
int bm_known_jobs_add(MPI_Comm inter);

/* Whether all of an intracommunicator lies in this job, or in one noted intercommunicator. Its
 * members have then all made that same note, so they agree; two notes together would not do. */
bool bm_known_jobs_contain(MPI_Comm comm);

/* Whether all of an intracommunicator lies in this job. */
bool bm_own_job_contains(MPI_Comm comm);

/* Drop the notes, as MPI ends. */
void bm_known_jobs_clear(void);

#endif
