/* The file of BINDMAP_PROFILE. Nobody has checked its path before the job, and the job's owner may
 * not even know of it. So unlike the file of --profile, it never keeps the job waiting for long.
 * Only rank 0 calls these functions. */
#ifndef BM_PRELOAD_PROFILE_UNATTENDED_H
#define BM_PRELOAD_PROFILE_UNATTENDED_H

#include "report/report.h"
#include "watch/slot.h"

/* Choose the path for the pattern text, and save the start of the profile there. Unless the file is
 * a pipe or a device, job is then changed so that the watchers save their parts beside it. */
bindmap_status_t bm_unattended_start(const char *text, const struct bm_report *report,
                                     struct bm_watched_job *job);

/* Save the finished profile. Call this only if bm_unattended_start has succeeded. */
bindmap_status_t bm_unattended_finish(const struct bm_report *report);

#endif
