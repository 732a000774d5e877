/* Waiting without spinning, where a node's ranks outnumber its CPUs. An MPI that has a switch for
 * that is switched; in any other, blocking calls become loops of tests that yield. */
#ifndef BM_PRELOAD_YIELD_H
#define BM_PRELOAD_YIELD_H

#include <mpi.h>
#include <sched.h>
#include <stdbool.h>

#include "coll/host.h"

/* Whether the loops are in use on this node, and on any node of the job. */
extern struct bm_yielding {
    bool here, anywhere;
} bm_yielding __attribute__((visibility("hidden")));

/* All ranks of the job give the same anywhere. */
void bm_yield_start(struct bm_yielding crowded);

/* Since 4.1, MPICH gives success once the program's error handler has returned. Such a call shows
 * by the results that it has not set. */
#define BM_UNSET (-1)

/* Repeat CALL, which gives an MPI error code and sets DONE, until it fails or DONE holds. */
#define BM_YIELD_UNTIL(CALL, DONE)                                                                 \
    while (((DONE) = BM_UNSET, CALL) == MPI_SUCCESS && !(DONE))                                    \
    sched_yield()

/* Whether a blocking collective may become a nonblocking one. All of its ranks get the same answer.
 */
bool bm_yield_suits(const struct bm_args *args);

/* Wait for a request on comm, unless code says that it was not started. Gives an MPI error code. */
int bm_yield_finish(int code, MPI_Request *request, MPI_Comm comm);

/* The functions below stand for MPI's. They give this where MPI's must be called after all. */
#define BM_YIELD_PASS (-1)

int bm_yield_recv(void *buffer, MPI_Count count, MPI_Datatype type, int source, int tag,
                  MPI_Comm comm, MPI_Status *status);
int bm_yield_mrecv(void *buffer, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                   MPI_Status *status);
int bm_yield_sendrecv(const void *send, MPI_Count send_count, MPI_Datatype send_type, int peer,
                      int send_tag, void *receive, MPI_Count receive_count,
                      MPI_Datatype receive_type, int source, int receive_tag, MPI_Comm comm,
                      MPI_Status *status);
int bm_yield_replace(void *buffer, MPI_Count count, MPI_Datatype type, int peer, int send_tag,
                     int source, int receive_tag, MPI_Comm comm, MPI_Status *status);
int bm_yield_waitsome(int count, MPI_Request *requests, int *done_count, int *indices,
                      MPI_Status *statuses);

#endif
