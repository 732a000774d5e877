/* The life of the collectives in a process, and on each communicator. */
#ifndef BM_COLL_SETUP_LIFECYCLE_H
#define BM_COLL_SETUP_LIFECYCLE_H

#include "coll/outcome.h"
#include "comm/record.h"

/* ---- Life cycle. Until a start, every call is passed. ---- */

/* Whether every process of an intracommunicator runs bindmap. It is local, and must give all of
 * them the same answer. It is not asked where the parent of a communicator tells. */
typedef bool bm_runs_bindmap_fn(MPI_Comm comm);

/* Call after MPI_Init; collective. MPI_Finalize undoes it, after the program's callbacks on
 * MPI_COMM_SELF. NULL trusts every communicator. */
void bm_coll_start(bm_runs_bindmap_fn *runs_bindmap);

/* Likewise, but local, after MPI_Session_init; call bm_coll_stop_session before
 * MPI_Session_finalize. */
void bm_coll_start_session(bm_runs_bindmap_fn *runs_bindmap);
void bm_coll_stop_session(void);

/* Set up a communicator that the program has just made from parent, while all of its ranks are held
 * anyway. Either can be MPI_COMM_NULL. Collective over made. is_ordered says that the making was a
 * collective call on parent, which MPI_Comm_create_group is not. */
void bm_coll_comm_created(MPI_Comm parent, MPI_Comm new_comm, bool is_collective_on_parent);

/* The map of MPI_COMM_WORLD, or NULL if there is none. */
const bindmap_t *bm_coll_world_map(void);

/* Call release(comm), which is PMPI_Comm_free or PMPI_Comm_disconnect, so that a collective in
 * one of its attribute callbacks leaves no state behind on the dead handle. */
int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *));

/* Let the MPI take in the messages that have arrived. comm is the one that the program is about to
 * use, which need not be valid. */
void bm_coll_progress(MPI_Comm comm);

/* ---- Control ---- */

/* Set up the intracommunicator comm now. Collective; needs no start.
 * Fails on all ranks alike, with a line that says why calls on comm go to the host. */
bindmap_status_t bm_coll_prepare(MPI_Comm comm);

/* Use algorithm at every size of collective on a prepared comm; BM_ALGORITHMS returns to the table.
 * All ranks must do the same. False, and no change, if the algorithm does not fit. */
bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm);

/* The line of this process's first failed set-up, such as a bad rules file, or NULL. */
const char *bm_coll_setup_error(void);

/* ---- For the path of a call ---- */

/* Never NULL. A record that is closed may be shared, and has no rank or size. */
struct bm_comm_record *bm_coll_record(MPI_Comm comm);

/* For a valid call on a record with no state. If it is a reduction that no rank can leave early, or
 * one that must be reproducible, set the record up, which is collective. BM_SERVED if it now has a
 * state; else the reason to pass the call. */
enum bm_outcome bm_coll_set_up_late(struct bm_comm_record *record, enum bm_collective collective,
                                    bool depends_on_order);

/* If reductions were to be reproducible, say once why some on this record cannot be. */
void bm_coll_warn_not_reproducible(const struct bm_comm_record *record, enum bm_outcome outcome);

/* For a call that all ranks make with this map: give its communicator a state that rests on the
 * map, unless that has been tried. */
void bm_coll_set_up_for_map(const bindmap_t *map);

#endif
