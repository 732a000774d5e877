/* Collectives on a communicator, for the preload library, the command and the calls on a map. */
#ifndef BM_COLL_COLL_H
#define BM_COLL_COLL_H

#include <mpi.h>

#include "coll/select/select.h"

/* ---- Calls. Each gives an MPI error code, having called the error handler if need be, or
 * BM_COLL_PASS: the caller must then make the same call to the host MPI. ---- */

#define BM_COLL_PASS (-1)

int bm_coll_barrier(MPI_Comm comm);
int bm_coll_bcast(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
int bm_coll_reduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                   int root, MPI_Comm comm);
int bm_coll_allreduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                      MPI_Op op, MPI_Comm comm);
int bm_coll_reduce_scatter_block(const void *send, void *receive, MPI_Count count,
                                 MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int bm_coll_gather(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                   MPI_Count receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm);
int bm_coll_scatter(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                    MPI_Count receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm);
int bm_coll_allgather(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                      MPI_Count receive_count, MPI_Datatype receive_type, MPI_Comm comm);
int bm_coll_alltoall(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                     MPI_Count receive_count, MPI_Datatype receive_type, MPI_Comm comm);

/* ---- Life cycle. None of these communicates. Until a start, every call is passed. ---- */

/* Whether every process of an intracommunicator runs bindmap. It is local, and must give all of
 * them the same answer. It is asked once, at the first collective. */
typedef bool bm_coll_trust_fn(MPI_Comm comm);

/* Call after MPI_Init. MPI_Finalize undoes it, after the program's callbacks on MPI_COMM_SELF.
 * NULL trusts every communicator. */
void bm_coll_start(bm_coll_trust_fn *trust);

/* Likewise after MPI_Session_init; call bm_coll_stop_session before MPI_Session_finalize. */
void bm_coll_start_session(bm_coll_trust_fn *trust);
void bm_coll_stop_session(void);

/* Call release(comm), which is PMPI_Comm_free or PMPI_Comm_disconnect, so that a collective in
 * one of its attribute callbacks leaves no state behind on the dead handle. */
int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *));

/* ---- Control ---- */

/* Set up the intracommunicator comm now, not after its first calls. Collective; needs no start.
 * Fails on all ranks alike, with a line that says why calls on comm go to the host. */
bindmap_status_t bm_coll_prepare(MPI_Comm comm);

/* Use algorithm at every size of collective on a prepared comm; BM_ALGORITHMS returns to the table.
 * All ranks must do the same. False, and no change, if the algorithm does not fit. */
bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm);

/* ---- Statistics ---- */

enum bm_outcome {
    BM_SERVED,
    BM_PASSED_OFF,       /* BINDMAP_COLLECTIVES=0 on some rank, or not started */
    BM_PASSED_YOUNG,     /* among the first calls on a communicator */
    BM_PASSED_RULE,      /* the table chose the host */
    BM_PASSED_ALONE,     /* a communicator of one rank */
    BM_PASSED_INTER,     /* an intercommunicator */
    BM_PASSED_FOREIGN,   /* with a job that is not known to run bindmap */
    BM_PASSED_BUDGET,    /* past the budget of shared memory or contexts */
    BM_PASSED_SETUP,     /* set-up failed; see bm_coll_setup_error */
    BM_PASSED_ARGUMENT,  /* an invalid argument, for the host to report */
    BM_PASSED_OPERATION, /* a reduction that is not served for this type or layout of ranks */
    BM_PASSED_BUFFER,    /* a large buffer with gaps, or in GPU memory, on some rank */
    BM_OUTCOMES
};

/* A static phrase, such as "intercommunicator". */
const char *bm_outcome_name(enum bm_outcome outcome);

/* Count calls from now on; it costs an atomic addition for each. */
void bm_coll_count_calls(void);

/* This process's calls so far. Works after MPI_Finalize. */
uint64_t bm_coll_calls(enum bm_collective collective, enum bm_outcome outcome);

/* The line of this process's first failed set-up, such as a bad rules file, or NULL. */
const char *bm_coll_setup_error(void);

#endif
