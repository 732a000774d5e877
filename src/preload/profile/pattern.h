/* Turns the value of BINDMAP_PROFILE, in which %j stands for the job and its step, into a path. */
#ifndef BM_PRELOAD_PROFILE_PATTERN_H
#define BM_PRELOAD_PROFILE_PATTERN_H

#include <limits.h>
#include <stdbool.h>

#include "bindmap.h"

#define BM_PATTERN_JOB "%j"

/* A pattern, with all that is needed from the process to expand it. */
struct bm_path_pattern {
    char folder[PATH_MAX]; /* the working folder and a slash, or empty for an absolute pattern */
    char text[PATH_MAX];
    char job[96]; /* what %j stands for */
};

/* The id that a scheduler has given this job, or NULL. */
const char *bm_scheduler_job(void);

/* Fill in *pattern for text, from the environment and the working folder. */
bindmap_status_t bm_pattern_read(const char *text, struct bm_path_pattern *pattern);

/* Set path to the absolute path that the pattern stands for.
 *
 * If the pattern has %j, the path is that of a new, empty file, which no other run can get. The
 * second run of a step has "-2" after the job, and so on. Folders whose path has %j are made. */
bindmap_status_t bm_pattern_claim(const struct bm_path_pattern *pattern, char path[PATH_MAX]);

#endif
