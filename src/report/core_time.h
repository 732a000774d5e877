/* Divides the time of a profiled job by what its ranks and cores did with it.
 *
 * Every figure is a share of a rank's run, as bm_run_seconds defines it. The time after a rank has
 * finished counts as a wait in MPI. Ranks without seconds, such as missing ones, are left out. The
 * report must be finished. */
#ifndef BM_REPORT_CORE_TIME_H
#define BM_REPORT_CORE_TIME_H

#include "report/report.h"

/* A shorter run is mostly start-up, and nothing is concluded from its times. */
#define BM_LEAST_JUDGED_SECONDS 1.0

/* Shares of one rank's run. */
struct bm_rank_time {
    double outside_mpi;
    /* The part of outside_mpi that remains without the queueing behind other ranks and processes.
     * This is what the rank's work would take on CPUs of its own. */
    double work;
    /* What its average busy thread did. These four add up to 1. A rank is idle when it is outside
     * MPI and no thread of it runs, as when it waits for a file or a GPU. */
    double useful, idle, in_mpi, queued;
};

/* The result is all zero for a rank without seconds. */
struct bm_rank_time bm_rank_time(const struct bm_report *report, int rank);

/* The share of its own seconds for which the rank was queued behind rival. */
double bm_queued_share(const struct bm_profile_rank *rank, enum bm_rival rival);

enum bm_core_use {
    BM_CORES_USEFUL,
    BM_CORES_WAITING, /* for ranks that have more work */
    BM_CORES_COMMUNICATING,
    BM_CORES_IDLE,
    BM_CORES_CONTENDED, /* queueing for a CPU, and waiting for ranks that queue */
    BM_CORE_USES
};

struct bm_core_time {
    double seconds;             /* of the longest rank */
    double core_seconds;        /* of all cores in the ranks' masks; 0 if no rank has seconds */
    double share[BM_CORE_USES]; /* of core_seconds; they add up to 1 */
    double queued[BM_RIVALS];   /* the mean of the ranks' bm_queued_share */
    double lent_seconds, lent_used_seconds; /* of one core, over all ranks */
    bool is_sampled;                        /* if not, all time outside MPI counts as useful */
};

bindmap_status_t bm_core_time(const struct bm_report *report, struct bm_core_time *time);

static inline bool bm_rank_lends(const struct bm_report *report, int rank)
{
    return report->placement.ranks[rank].texts[BM_TEXT_LENDS];
}

#endif
