/* The check for ranks that have much more work than others, who wait for them in MPI. */
#include "audit/check.h"
#include "report/seen.h"
#include "util/error.h"

/* The work is uneven if the average rank has less than this share of the slowest rank's. */
#define LEAST_BALANCE 0.8

/* The wait must also take this share of the time in which the ranks were not queued. */
#define LEAST_WAITING 0.1

/* One figure over the ranks that have seconds. */
struct spread {
    double sum, largest;
    int count, largest_rank;
};

static void add_to_spread(struct spread *spread, int rank, double value)
{
    if (spread->count++ == 0 || value > spread->largest) {
        spread->largest = value;
        spread->largest_rank = rank;
    }
    spread->sum += value;
}

static double mean_of(const struct spread *spread)
{
    return spread->sum / spread->count;
}

static bool is_uneven(const struct spread *spread)
{
    return mean_of(spread) < LEAST_BALANCE * spread->largest;
}

/* Whether the audit found that ranks or threads take turns, and the profile cannot say how long. */
static bool has_unmeasured_queueing(const struct bm_report *report, int rank)
{
    const struct bm_findings *findings = &report->placement.findings;
    return !report->profile->ranks[rank].is_sampled &&
           (bm_finding(findings, BM_FINDING_OVERLAP) ||
            bm_finding(findings, BM_FINDING_TOO_MANY_THREADS) ||
            bm_finding(findings, BM_FINDING_STACKED_THREADS));
}

/* Whether --lend might help the rank: it has threads, and a neighbour on its node. */
static bool could_borrow(const struct bm_report *report, int rank)
{
    const bindmap_t *map = report->placement.map;
    const struct bm_profile_usage *usage = &report->profile->ranks[rank].usage;
    return (usage->threads > 1 || usage->has_openmp) && !bm_rank_lends(report, rank) &&
           bindmap_node_size(map, bindmap_node(map, rank)) > 1;
}

/* The finding names the ranks whose work is nearer to the largest than to the mean. */
static bindmap_status_t add_finding(struct bm_report *report, const struct spread *work)
{
    struct bm_finding *finding = &report->placement.findings.of[BM_FINDING_UNEVEN_WORK];
    if (!(finding->ranks = calloc((size_t) work->count, sizeof *finding->ranks)))
        return bm_fail_memory();
    for (int rank = 0; rank < report->profile->rank_count; rank++)
        if (2 * bm_rank_time(report, rank).work > work->largest + mean_of(work))
            finding->ranks[finding->rank_count++] = rank;
    bm_write_sentence(finding->message,
                      "The average rank has only %.0f%% of the work of rank %d, and waits for it.",
                      100 * mean_of(work) / work->largest, work->largest_rank);
    const char *advice = "Move work away from the slowest ranks, with the program's own load "
                         "balancing or another decomposition";
    if (could_borrow(report, work->largest_rank))
        bm_write_sentence(finding->fix,
                          "%s. Or let their threads use the cores of the ranks that wait: "
                          "%sbindmap run --place --lend -- PROGRAM",
                          advice, bm_syntaxes[report->placement.launcher].command);
    else
        bm_write_sentence(finding->fix, "%s.", advice);
    return BINDMAP_OK;
}

bindmap_status_t bm_check_seen_balance(struct bm_report *report)
{
    const struct bm_profile *profile = report->profile;
    /* A rank is also slow if its own threads take turns. thread_work leaves that out as well. */
    struct spread work = {0}, thread_work = {0}, queued = {0};
    for (int rank = 0; rank < profile->rank_count; rank++) {
        if (profile->ranks[rank].seconds <= 0)
            continue;
        struct bm_rank_time time = bm_rank_time(report, rank);
        add_to_spread(&work, rank, time.work);
        add_to_spread(&thread_work, rank, time.useful + time.idle);
        add_to_spread(&queued, rank, time.queued);
    }
    if (!work.count || bm_report_hangs(report) ||
        has_unmeasured_queueing(report, work.largest_rank))
        return BINDMAP_OK;
    bool is_long = work.largest * report->longest_seconds >= BM_LEAST_JUDGED_SECONDS;
    bool is_costly = work.largest - mean_of(&work) >= LEAST_WAITING * (1 - queued.largest);
    return is_long && is_costly && is_uneven(&work) && is_uneven(&thread_work)
               ? add_finding(report, &work)
               : BINDMAP_OK;
}
