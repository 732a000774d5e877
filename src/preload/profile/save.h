/* The files of --report, --profile and BINDMAP_PROFILE, and the recording that a profile and
 * --hang-timeout need. Both calls are collective over the world. A failure costs the file, not the
 * run, and rank 0 says why. */
#ifndef BM_PRELOAD_PROFILE_SAVE_H
#define BM_PRELOAD_PROFILE_SAVE_H

#include <stdbool.h>

/* As MPI starts: find the placement, save the report, and start recording if records. The paths and
 * the time-out are those in rank 0's environment. If follows_pattern, the profile is that of
 * BINDMAP_PROFILE, about which at most one line is printed. */
void bm_save_start(bool reports, bool records, bool follows_pattern);

/* As MPI ends: save the profile, if one was started. */
void bm_save_finish(void);

#endif
