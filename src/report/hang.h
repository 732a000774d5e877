/* The root of a hang: the ranks for which the waiting ranks of an unfinished job wait in the
 * end. */
#ifndef BM_REPORT_HANG_H
#define BM_REPORT_HANG_H

#include "audit/finding.h"
#include "report/profile.h"

struct bm_hang {
    enum {
        BM_HANG_NONE,    /* no rank waits */
        BM_HANG_WAITING, /* not for long enough to be a fault */
        BM_HANG_STALLED,
        BM_HANG_DEADLOCK
    } verdict;
    bool is_cycle; /* the roots wait for one another */
    int root_count;
    int *roots; /* ascending; the caller frees them */
    double longest_wait;
};

bindmap_status_t bm_hang_find(const struct bm_profile *profile, struct bm_hang *hang);

/* Write a sentence about the roots, such as "Rank 1 on node3 is outside MPI, and has been computing
 * for 12 s." It can hold text from the job. */
void bm_hang_describe(const struct bm_profile *profile, const struct bm_hang *hang,
                      char sentence[BM_SENTENCE_SIZE]);

/* Set the finding "deadlock" or "stalled", if the profile has one and findings does not. */
bindmap_status_t bm_hang_findings(const struct bm_profile *profile, struct bm_findings *findings);

#endif
