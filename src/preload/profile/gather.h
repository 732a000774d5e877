/* Making the job's profile from the counters of its ranks. */
#ifndef BM_PRELOAD_PROFILE_GATHER_H
#define BM_PRELOAD_PROFILE_GATHER_H

#include "report/profile.h"

/* Start measuring this rank's run time. */
void bm_profile_start_clock(void);

/* Gather the profile. Collective over MPI_COMM_WORLD. *profile gets it on rank 0, and NULL
 * elsewhere. Only rank 0 is sure to learn of every failure. */
bindmap_status_t bm_profile_gather(struct bm_profile **profile);

#endif
