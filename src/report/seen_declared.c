/* Takes back the findings that the audit expected from a job's masks and variables, and that its
 * threads then disproved. */
#include "report/seen.h"
#include "util/error.h"

/* Queueing below this share of a rank's time does no harm. */
#define HARMLESS_SHARE 0.02

/* What one rank did. */
struct evidence {
    bool had_fewer_threads; /* than it declared */
    bool narrowed_its_mask;
    bool never_queued;
    bool never_queued_in_job; /* behind its own threads or other ranks */
};

/* A short run can miss threads, unless it shows just one. A pretend mask cannot be compared with a
 * real one. */
static struct evidence evidence_of(const struct bm_report *report, int number,
                                   hwloc_bitmap_t scratch)
{
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    bool is_long = bm_was_seen_long(rank);
    double in_job =
        bm_queued_share(rank, BM_RIVAL_OWN_THREADS) + bm_queued_share(rank, BM_RIVAL_OTHER_RANKS);
    return (struct evidence){
        .had_fewer_threads = (is_long || rank->usage.threads == 1) &&
                             rank->usage.threads < report->placement.ranks[number].threads,
        .narrowed_its_mask =
            !report->is_pretend && bm_seen_cpu_count(report, number, scratch) <
                                       bm_map_row(report->placement.map, number)->cpu_count,
        .never_queued =
            is_long && in_job + bm_queued_share(rank, BM_RIVAL_OTHER_PROCESSES) < HARMLESS_SHARE,
        .never_queued_in_job = is_long && in_job < HARMLESS_SHARE,
    };
}

/* Threads that exceed a CPU quota seem to queue behind other processes, so too-many-threads stands
 * whomever they queued behind. */
static bool disproves(struct evidence evidence, int id)
{
    switch (id) {
    case BM_FINDING_TOO_MANY_THREADS:
        return evidence.had_fewer_threads || evidence.never_queued;
    case BM_FINDING_STACKED_THREADS:
        return evidence.never_queued_in_job;
    case BM_FINDING_OVERLAP:
        return evidence.narrowed_its_mask && evidence.never_queued_in_job;
    case BM_FINDING_UNBOUND:
        return evidence.narrowed_its_mask;
    default:
        return false;
    }
}

/* A finding goes if all its ranks that are not missing disprove it, and there is such a rank. */
bindmap_status_t bm_drop_disproved(struct bm_report *report)
{
    hwloc_bitmap_t scratch = hwloc_bitmap_alloc();
    if (!scratch)
        return bm_fail_memory();
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        struct bm_finding *finding = &report->placement.findings.of[id];
        int present = 0, disproving = 0;
        for (int i = 0; i < finding->rank_count && disproving == present; i++) {
            if (report->profile->ranks[finding->ranks[i]].is_missing)
                continue;
            present++;
            disproving += disproves(evidence_of(report, finding->ranks[i], scratch), id);
        }
        if (present > 0 && disproving == present)
            bm_finding_clear(finding);
    }
    hwloc_bitmap_free(scratch);
    return BINDMAP_OK;
}
