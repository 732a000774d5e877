/* Starting and stopping the collectives in a process, and setting them up on each communicator. */
#ifndef BM_COLL_SETUP_LIFECYCLE_H
#define BM_COLL_SETUP_LIFECYCLE_H

#include "coll/outcome.h"
#include "comm/record.h"

/* ---- Start and end. Before a start, every intercepted call goes to the MPI. ---- */

/* Returns whether every process of an intracommunicator runs bindmap. It must not communicate, and
 * must give all of them the same answer. It is not called for a communicator whose parent already
 * shows that they do. */
typedef bool bm_runs_bindmap_fn(MPI_Comm comm);

/* Start the collectives, after MPI_Init. Collective. MPI_Finalize stops them, after the program's
 * callbacks on MPI_COMM_SELF. If runs_bindmap is NULL, every process is taken to run bindmap. */
void bm_coll_start(bm_runs_bindmap_fn *runs_bindmap);

/* Start the collectives after MPI_Session_init, and stop them before MPI_Session_finalize. Neither
 * call is collective. */
void bm_coll_start_session(bm_runs_bindmap_fn *runs_bindmap);
void bm_coll_stop_session(void);

/* Set up a communicator that the program has just created from parent, since its ranks are
 * synchronising anyway. Either can be MPI_COMM_NULL. Collective over new_comm.
 * is_collective_on_parent is false for MPI_Comm_create_group, which not all ranks of parent
 * call. */
void bm_coll_comm_created(MPI_Comm parent, MPI_Comm new_comm, bool is_collective_on_parent);

/* The map of MPI_COMM_WORLD, or NULL if there is none. */
const bindmap_t *bm_coll_world_map(void);

/* Call release(comm), which is PMPI_Comm_free or PMPI_Comm_disconnect, so that a collective in
 * one of its attribute callbacks leaves no state behind on the dead handle. */
int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *));

/* Drive the MPI's progress once, so that it receives the messages that have arrived. comm is the
 * communicator that the program is about to use, and need not be valid. */
void bm_coll_progress(MPI_Comm comm);

/* ---- Control ---- */

/* Set up the intracommunicator comm now. Collective; it works without bm_coll_start. It fails on
 * all ranks alike, with a message that says why calls on comm go to the MPI. */
bindmap_status_t bm_coll_prepare(MPI_Comm comm);

/* Use algorithm for collective at every size, on a prepared comm. BM_ALGORITHMS goes back to
 * selecting by the rules. All ranks must make the same call. Returns false, and changes nothing, if
 * the algorithm does not fit. */
bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm);

/* Returns the message of this process's first failed set-up, such as a bad rules file, or NULL. */
const char *bm_coll_setup_error(void);

/* ---- For the path of a call ---- */

/* Returns the record of comm, never NULL. If record->closed is set, every call goes to the MPI;
 * such a record may be shared between communicators, and then has no rank or size. */
struct bm_comm_record *bm_coll_record(MPI_Comm comm);

/* Call this for a valid collective call on a record that has no state. It sets the record up, which
 * is collective, if the call is an Allreduce or a Reduce_scatter_block, which no rank can leave
 * early, or a reduction that must be reproducible. Returns BM_SERVED if the record now has a state,
 * and otherwise the reason to pass the call to the MPI. */
enum bm_outcome bm_coll_set_up_late(struct bm_comm_record *record, enum bm_collective collective,
                                    bool depends_on_order);

/* Under BINDMAP_REPRODUCIBLE, warn that reductions on this record are left to the MPI, and why.
 * Only the communicator's rank 0 prints, once for the process. */
void bm_coll_warn_not_reproducible(const struct bm_comm_record *record, enum bm_outcome outcome);

/* Make the current state of the map's communicator one that was set up from this map, unless the
 * communicator's calls all go to the MPI. Collective; all ranks pass the same map. */
void bm_coll_set_up_for_map(const bindmap_t *map);

#endif
