/* Reads the fields that a profile adds to a report. Each function fails with BINDMAP_ERR_INPUT. */
#ifndef BM_CLI_READ_PROFILE_H
#define BM_CLI_READ_PROFILE_H

#include "cli/read/scan.h"
#include "report/profile.h"

/* Read the times and the traffic from one element of "ranks". The caller frees rank->peers, also
 * after a failure. */
bindmap_status_t cli_profile_read_rank(const json_t *object, struct bm_profile_rank *rank);

/* Read one element of "calls". */
bindmap_status_t cli_profile_read_call(const json_t *object, struct bm_profile_call *call);

/* Check that every peer is a rank of the job, and sort the calls by falling total time. */
bindmap_status_t cli_profile_finish(struct bm_profile *profile);

#endif
