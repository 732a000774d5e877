/* The checks of what a profile saw while the job ran. They follow the audit, which knows only what
 * was declared at the job's start. A false alarm costs more than a missed one, so each check wants
 * a loss that is large in seconds and as a share of the run. */
#ifndef BM_REPORT_SEEN_H
#define BM_REPORT_SEEN_H

#include "report/report.h"

/* seen_threads.c: take back the audit's findings that the ranks' threads disprove, and add
 * too-many-threads, overlap, cpu-contention and idle-cores where the threads show them. */
bindmap_status_t bm_check_seen_threads(struct bm_report *report);

/* seen_balance.c: add uneven-work. Call this last, since other findings can explain a wait. */
bindmap_status_t bm_check_seen_balance(struct bm_report *report);

static inline void bm_finding_clear(struct bm_finding *finding)
{
    free(finding->ranks);
    *finding = (struct bm_finding){0};
}

/* Whether the job hangs. Its times then describe the hang, and say little about its speed. */
static inline bool bm_report_hangs(const struct bm_report *report)
{
    return bm_finding(&report->placement.findings, BM_FINDING_DEADLOCK) ||
           bm_finding(&report->placement.findings, BM_FINDING_STALLED);
}

#endif
