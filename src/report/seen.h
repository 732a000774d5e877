/* The checks of what a profile saw while the job ran. They follow the audit, which knows only what
 * was declared at the job's start. A false alarm costs more than a missed one, so each check wants
 * a loss that is large in seconds and as a share of the run. */
#ifndef BM_REPORT_SEEN_H
#define BM_REPORT_SEEN_H

#include "report/core_time.h"

/* seen_declared.c: take back the audit's findings that the ranks' threads disprove. */
bindmap_status_t bm_drop_disproved(struct bm_report *report);

/* seen_queueing.c: add too-many-threads, overlap and cpu-contention. */
bindmap_status_t bm_check_seen_queueing(struct bm_report *report);

/* seen_idle.c: add idle-cores. */
bindmap_status_t bm_check_seen_idle_cores(struct bm_report *report);

/* seen_balance.c: add uneven-work. Call this last, since other findings can explain a wait. */
bindmap_status_t bm_check_seen_balance(struct bm_report *report);

/* ---- What the checks share ---- */

static inline bool bm_was_seen_long(const struct bm_profile_rank *rank)
{
    return rank->usage.threads > 0 && rank->seconds >= BM_LEAST_JUDGED_SECONDS;
}

/* Whether the job hangs. Its times then describe the hang, and say little about its speed. */
static inline bool bm_report_hangs(const struct bm_report *report)
{
    return bm_finding(&report->placement.findings, BM_FINDING_DEADLOCK) ||
           bm_finding(&report->placement.findings, BM_FINDING_STALLED);
}

/* Count the CPUs that the rank's busy threads were allowed or, if none was seen, those of its mask.
 * scratch is overwritten. */
int bm_seen_cpu_count(const struct bm_report *report, int rank, hwloc_bitmap_t scratch);

void bm_finding_clear(struct bm_finding *finding);

/* Append a rank to a finding whose ranks have all been added in this way. */
bindmap_status_t bm_finding_add_rank(struct bm_finding *finding, int rank);

/* Add the ranks of seen to finding, which gets its message. Where the audit has already found the
 * fault, it knows the cause, and its fix stays. This does nothing if seen has no ranks. */
bindmap_status_t bm_finding_merge(struct bm_finding *finding, const struct bm_finding *seen);

#endif
