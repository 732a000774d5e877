/* Making the job's profile from the figures of its ranks. */
#ifndef BM_PRELOAD_PROFILE_GATHER_H
#define BM_PRELOAD_PROFILE_GATHER_H

#include "report/profile.h"

/* Fill in the ranks, calls and groups of profile, which is NULL on all ranks but 0. own and calls
 * are this rank's figures, from bm_recording_stop. Collective over MPI_COMM_WORLD; only rank 0 is
 * sure to learn of every failure. */
bindmap_status_t bm_profile_gather(const struct bm_profile_rank *own,
                                   const struct bm_profile_call *calls, struct bm_profile *profile);

#endif
