/* Starts and ends the recording of a job, for --profile and --hang-timeout: each rank's slot, and
 * each node's watcher. All calls but the first are collective over MPI_COMM_WORLD. */
#ifndef BM_PRELOAD_PROFILE_RECORDING_H
#define BM_PRELOAD_PROFILE_RECORDING_H

#include "bindmap_mpi.h"
#include "watch/slot.h"

/* Call this just before MPI starts, so that the program's threads can be told from the MPI's. */
void bm_recording_prepare(void);

/* Start recording this rank, and start the watchers. Only rank 0's job is read. A job without a
 * watcher is still recorded, and *watched gets that failure on all ranks. The call itself fails,
 * on all ranks, only if one has no memory for its slot. */
bindmap_status_t bm_recording_start(const bindmap_t *map, struct bm_watched_job *job,
                                    bindmap_status_t *watched);

/* Put the recorders around this rank's calls, with no watcher, unless they are there already.
 * Lending needs them to know when a call ends. Not collective. False if memory ran out. */
bool bm_recording_start_unwatched(void);

/* Stop recording, and read this rank's figures as bm_slot_read does. From then on the watcher sees
 * the rank wait for the others in MPI_Finalize. */
bindmap_status_t bm_recording_stop(struct bm_profile_rank *rank, struct bm_profile_call *calls);

/* Make the watchers exit. They remove their parts if is_saved, and otherwise save them once more.
 * Fails on a node's lowest rank if its watcher has ended before. */
bindmap_status_t bm_recording_finish(const bindmap_t *map, bool is_saved);

#endif
