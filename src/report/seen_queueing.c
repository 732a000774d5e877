/* The checks of whom a rank's threads queued behind. Only time in the run queue makes a fault.
 * Threads that mostly sleep, such as those of MPI or CUDA, spend none there, however many they
 * are. */
#include <string.h>

#include "audit/check.h"
#include "audit/text.h"
#include "report/seen.h"
#include "util/error.h"

/* Queueing is a fault from this share of a rank's time on, and from this many seconds. */
#define FAULTY_SHARE 0.1
#define FAULTY_SECONDS 0.5

struct judge {
    struct bm_report *report;
    hwloc_bitmap_t cpus; /* scratch space */
    int *ranks;          /* scratch space for the ranks of one node */
    struct bm_findings seen;
    double worst[BM_FINDING_IDS]; /* the queued share of the rank that each message describes */
};

static const struct bm_profile_rank *rank_of(const struct judge *judge, int rank)
{
    return &judge->report->profile->ranks[rank];
}

/* Ranks of one node whose busy threads were allowed the same CPUs. */
struct crowd {
    int rank_count, cpu_count;
    long threads;
};

/* What is known of one rank that queued. */
struct queued_rank {
    int rank;
    struct crowd crowd;
    struct bm_short_text cpus; /* as in "CPUs 0-3" */
    double percent;            /* of its time */
};

static bindmap_status_t describe_threads(const struct judge *judge, const struct queued_rank *worst,
                                         struct bm_finding *finding)
{
    const struct bm_placement *job = &judge->report->placement;
    const struct crowd *crowd = &worst->crowd;
    int threads = rank_of(judge, worst->rank)->usage.threads;
    char others[48] = "";
    if (crowd->rank_count > 1)
        snprintf(others, sizeof others, " and %d other rank%s", crowd->rank_count - 1,
                 bm_plural(crowd->rank_count - 1));
    bm_write_sentence(finding->message,
                      "The %ld busy threads of rank %d%s took turns on %s, and were queued for "
                      "%.0f%% of the run.",
                      crowd->threads, worst->rank, others, worst->cpus.text, worst->percent);

    struct bm_node_usage usage;
    bindmap_status_t status = bm_node_usage_make(job, bindmap_node(job->map, worst->rank), &usage);
    char options[32];
    snprintf(options, sizeof options, " --threads %d", threads);
    if (status == BINDMAP_OK && (long) threads * usage.rank_count <= usage.usable_cores)
        bm_fix_by_place(&usage, "Give each thread a core", options, finding->fix);
    else if (status == BINDMAP_OK)
        bm_fix_threads(&usage, "Start fewer threads. Unless the program has a setting of its own",
                       crowd->cpu_count > crowd->rank_count ? crowd->cpu_count / crowd->rank_count
                                                            : 1,
                       finding->fix);
    bm_node_usage_free(&usage);
    return status;
}

static bindmap_status_t describe_overlap(const struct judge *judge, const struct queued_rank *worst,
                                         struct bm_finding *finding)
{
    (void) judge;
    bm_write_sentence(finding->message,
                      "Rank %d ran on %s, and was queued behind other ranks for %.0f%% of the run.",
                      worst->rank, worst->cpus.text, worst->percent);
    bm_write_sentence(finding->fix,
                      "Look for code in the program, or in a runtime, that binds the ranks again "
                      "after MPI_Init. This turns it off in OpenMP: unset OMP_PLACES OMP_PROC_BIND "
                      "GOMP_CPU_AFFINITY KMP_AFFINITY");
    return BINDMAP_OK;
}

static bindmap_status_t describe_contention(const struct judge *judge,
                                            const struct queued_rank *worst,
                                            struct bm_finding *finding)
{
    (void) judge;
    bm_write_sentence(finding->message,
                      "Other processes, or a CPU quota, kept rank %d off %s for %.0f%% of the run.",
                      worst->rank, worst->cpus.text, worst->percent);
    bm_write_sentence(finding->fix,
                      "Ask for whole nodes, or end what else runs there. On the node, this lists "
                      "it: ps -eo user,pid,psr,pcpu,comm --sort=-pcpu | head");
    return BINDMAP_OK;
}

static const struct {
    enum bm_finding_id id;
    bool is_error;
    bindmap_status_t (*describe)(const struct judge *judge, const struct queued_rank *worst,
                                 struct bm_finding *finding);
} faults[BM_RIVALS] = {
    [BM_RIVAL_OWN_THREADS] = {BM_FINDING_TOO_MANY_THREADS, true, describe_threads},
    [BM_RIVAL_OTHER_RANKS] = {BM_FINDING_OVERLAP, true, describe_overlap},
    [BM_RIVAL_OTHER_PROCESSES] = {BM_FINDING_CPU_CONTENTION, false, describe_contention},
};

static struct bm_short_text cpus_text(const struct judge *judge, int rank, int count)
{
    const char *list = rank_of(judge, rank)->seen_cpus;
    struct bm_short_text phrase;
    if (list && strlen(list) < 40)
        snprintf(phrase.text, sizeof phrase.text, "CPU%s %s", bm_plural(count), list);
    else
        snprintf(phrase.text, sizeof phrase.text, "%d CPU%s", count, bm_plural(count));
    return phrase;
}

/* The masks of a rank that lends change many times in a sample, so they do not tell whom it queued
 * behind. Its threads take turns on purpose, unless there are more than it was given, and that can
 * explain as much queueing as they ran. Any more was behind other processes. */
static void excuse_lending(const struct bm_profile_rank *rank, int threads, double *share)
{
    double all =
        share[BM_RIVAL_OWN_THREADS] + share[BM_RIVAL_OTHER_RANKS] + share[BM_RIVAL_OTHER_PROCESSES];
    double explained =
        rank->usage.cpu_seconds / rank->seconds * (threads > 1 ? 1 - 1.0 / threads : 0);
    if (rank->usage.threads > threads)
        return;
    share[BM_RIVAL_OWN_THREADS] = share[BM_RIVAL_OTHER_RANKS] = 0;
    share[BM_RIVAL_OTHER_PROCESSES] = all - explained;
}

static bindmap_status_t check_rank(struct judge *judge, int number, const struct crowd *crowd)
{
    const struct bm_profile_rank *rank = rank_of(judge, number);
    double share[BM_RIVALS];
    for (int rival = 0; rival < BM_RIVALS; rival++)
        share[rival] = bm_queued_share(rank, (enum bm_rival) rival);
    /* Ranks may share a mask that has a CPU for each. If they queue, it is for their threads. */
    if (crowd->rank_count > 1 && crowd->rank_count <= crowd->cpu_count &&
        crowd->threads > crowd->cpu_count) {
        share[BM_RIVAL_OWN_THREADS] += share[BM_RIVAL_OTHER_RANKS];
        share[BM_RIVAL_OTHER_RANKS] = 0;
    }

    if (bm_rank_lends(judge->report, number))
        excuse_lending(rank, judge->report->placement.ranks[number].threads, share);

    bindmap_status_t status = BINDMAP_OK;
    for (int rival = 0; rival < BM_RIVALS && status == BINDMAP_OK; rival++) {
        if (share[rival] < FAULTY_SHARE || share[rival] * rank->seconds < FAULTY_SECONDS)
            continue;
        enum bm_finding_id id = faults[rival].id;
        struct bm_finding *finding = &judge->seen.of[id];
        finding->is_error = faults[rival].is_error;
        status = bm_finding_add_rank(finding, number);
        /* Only a clearly worse rank replaces the message, so that few messages are written. */
        if (status != BINDMAP_OK || share[rival] < judge->worst[id] + 0.01)
            continue;
        judge->worst[id] = share[rival];
        struct queued_rank worst = {number, *crowd, cpus_text(judge, number, crowd->cpu_count),
                                    100 * share[rival]};
        status = faults[rival].describe(judge, &worst, finding);
    }
    return status;
}

static int compare_seen_cpus(const struct judge *judge, int a, int b)
{
    const char *first = rank_of(judge, a)->seen_cpus, *second = rank_of(judge, b)->seen_cpus;
    return first && second ? strcmp(first, second) : first || second ? !second - !first : a - b;
}

static int compare_ranks(const void *a, const void *b, void *judge)
{
    int first = *(const int *) a, second = *(const int *) b;
    int order = compare_seen_cpus(judge, first, second);
    return order ? order : first - second;
}

static bindmap_status_t check_node(struct judge *judge, int node)
{
    const bindmap_t *map = judge->report->placement.map;
    int *ranks = judge->ranks, count = 0;
    for (int local = 0; local < bindmap_node_size(map, node); local++)
        if (bm_was_seen_long(rank_of(judge, ranks[count] = bm_map_node_rank(map, node, local))))
            count++;
    qsort_r(ranks, (size_t) count, sizeof *ranks, compare_ranks, judge);

    bindmap_status_t status = BINDMAP_OK;
    for (int first = 0, end = 0; first < count; first = end) {
        struct crowd crowd = {.cpu_count =
                                  bm_seen_cpu_count(judge->report, ranks[first], judge->cpus)};
        for (; end < count && !compare_seen_cpus(judge, ranks[first], ranks[end]); end++) {
            crowd.rank_count++;
            crowd.threads += rank_of(judge, ranks[end])->usage.threads;
        }
        for (int i = first; i < end && status == BINDMAP_OK; i++)
            status = check_rank(judge, ranks[i], &crowd);
    }
    return status;
}

bindmap_status_t bm_check_seen_queueing(struct bm_report *report)
{
    struct bm_placement *job = &report->placement;
    int *ranks = calloc((size_t) bindmap_size(job->map), sizeof *ranks);
    struct judge judge = {report, hwloc_bitmap_alloc(), .ranks = ranks};
    bindmap_status_t status = judge.cpus && judge.ranks ? BINDMAP_OK : bm_fail_memory();
    for (int node = 0; node < bindmap_node_count(job->map) && status == BINDMAP_OK; node++)
        status = check_node(&judge, node);

    /* Pinned threads queue as well, and then the audit has named the cause. */
    if (bm_finding(&job->findings, BM_FINDING_STACKED_THREADS))
        for (int rival = BM_RIVAL_OWN_THREADS; rival <= BM_RIVAL_OTHER_RANKS; rival++)
            memcpy(judge.seen.of[faults[rival].id].fix,
                   job->findings.of[BM_FINDING_STACKED_THREADS].fix, BM_SENTENCE_SIZE);
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        if (status == BINDMAP_OK)
            status = bm_finding_merge(&job->findings.of[id], &judge.seen.of[id]);
        bm_finding_clear(&judge.seen.of[id]);
    }
    free(ranks);
    hwloc_bitmap_free(judge.cpus);
    return status;
}
