/* Reads the fields that a profile adds to a report. Each function fails with BINDMAP_ERR_INPUT. */
#ifndef BM_CLI_READ_PROFILE_H
#define BM_CLI_READ_PROFILE_H

#include "cli/read/scan.h"
#include "report/profile.h"

#define CLI_MAX_CALLS 4096

/* Read one element of "ranks", or the field "run". The caller releases the result, also after a
 * failure. */
bindmap_status_t cli_profile_read_rank(const json_t *object, struct bm_profile_rank *rank);
bindmap_status_t cli_profile_read_run(const json_t *object, struct bm_profile_run *run);

/* Add one element of "calls", or of "groups", to profile. */
bindmap_status_t cli_profile_read_call(const json_t *object, struct bm_profile *profile);
bindmap_status_t cli_profile_read_group(const json_t *object, struct bm_profile *profile);

/* Read an optional list of ranks into an array, ascending and without repeats, which the caller
 * frees. Returns NULL if the field is missing. */
int *cli_get_ranks(const json_t *object, const char *name, int *count, bindmap_status_t *status);

/* Check that a rank names only ranks below rank_count. number is its own. */
bindmap_status_t cli_profile_check_rank(const struct bm_profile_rank *rank, int number,
                                        int rank_count);

/* Check that every rank and node that the profile names is in the job, and sort the profile. */
bindmap_status_t cli_profile_finish(struct bm_profile *profile, int node_count);

#endif
