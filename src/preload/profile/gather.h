/* From the ranks' ledgers to the job's profile. */
#ifndef BM_PRELOAD_PROFILE_GATHER_H
#define BM_PRELOAD_PROFILE_GATHER_H

#include "report/profile.h"

/* The rank's run starts now. */
void bm_profile_start_clock(void);

/* Collective over the world. Sets *profile on rank 0, which alone learns of every failure. */
bindmap_status_t bm_profile_gather(struct bm_profile **profile);

#endif
