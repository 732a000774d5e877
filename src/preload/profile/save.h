/* The files of --report and --profile. Both calls are collective over the world. A failure costs
 * the file, not the run, and rank 0 says why. */
#ifndef BM_PRELOAD_PROFILE_SAVE_H
#define BM_PRELOAD_PROFILE_SAVE_H

#include <stdbool.h>

/* As MPI starts: find the placement, and save the report. */
void bm_save_start(bool reports, bool profiles);

/* As MPI ends: save the profile, if one was started. */
void bm_save_finish(void);

#endif
