/* Divides a job's core time into useful work and four kinds of loss.
 *
 * On CPUs of its own, and with messages that take no time, the job would last as long as the work
 * of its slowest rank. A rank with less work waits for the difference. The rest of the run is due
 * to contention as far as queueing can explain it, and otherwise to communication. */
#include "report/core_time.h"

#include "audit/node_usage.h"
#include "util/error.h"

/* These stand in for fmin and fmax, since libm is not linked into a user's program. */
static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

double bm_queued_share(const struct bm_profile_rank *rank, enum bm_rival rival)
{
    return rank->seconds > 0 ? smaller(1, rank->usage.queued_behind[rival] / rank->seconds) : 0;
}

/* Return seconds, which are the rank's, as a share of its run. */
static double share_of(const struct bm_report *report, const struct bm_profile_rank *rank,
                       double seconds)
{
    return rank->seconds > 0 ? seconds / bm_run_seconds(rank, report->longest_seconds) : 0;
}

/* The watcher blames a rank's own threads whenever they outnumber its CPUs. But a thread can have
 * queued behind them only while they ran, and any more was behind others. */
static double seconds_behind_own(const struct bm_profile_usage *usage)
{
    double of_the_rest = usage->cpu_seconds * (1 - 1 / larger(1, usage->threads));
    return smaller(usage->queued_behind[BM_RIVAL_OWN_THREADS], of_the_rest);
}

static double queued_behind_others(const struct bm_report *report,
                                   const struct bm_profile_rank *rank)
{
    double seconds = -seconds_behind_own(&rank->usage);
    for (int rival = 0; rival < BM_RIVALS; rival++)
        seconds += rank->usage.queued_behind[rival];
    return smaller(1, share_of(report, rank, seconds));
}

/* The mean number of CPUs that the rank kept busy outside MPI. */
static double useful_cpus(const struct bm_report *report, const struct bm_profile_rank *rank)
{
    return share_of(report, rank, rank->usage.useful_seconds);
}

struct bm_rank_time bm_rank_time(const struct bm_report *report, int number)
{
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    struct bm_rank_time time = {0};
    if (rank->seconds <= 0)
        return time;
    time.outside_mpi = share_of(report, rank, bm_seconds_outside_mpi(rank));

    /* The kernel does not say when a thread was queued. Outside MPI, it can only have been in the
     * time that the rank's CPU time there leaves unexplained. */
    int cpus = bm_map_row(report->placement.map, number)->cpu_count;
    double width = larger(1, smaller(rank->usage.threads, cpus));
    double unexplained = larger(0, time.outside_mpi - useful_cpus(report, rank) / width);
    double behind_others = queued_behind_others(report, rank);
    time.work = time.outside_mpi - smaller(behind_others, unexplained);

    double behind_own = share_of(report, rank, seconds_behind_own(&rank->usage));
    time.queued = smaller(1, behind_others + behind_own);
    double unqueued = smaller(larger(0, time.work - behind_own), 1 - time.queued);
    time.useful = rank->is_sampled ? smaller(unqueued, useful_cpus(report, rank)) : unqueued;
    time.idle = unqueued - time.useful;
    time.in_mpi = 1 - time.queued - unqueued;
    return time;
}

/* The shares of the run that all ranks have in common. */
struct pace {
    double longest_work, communication;
};

/* A queued rank holds up the others, and two ranks can hold each other up in turn. So the queueing
 * of the two ranks that queued most is taken off before the rest is blamed on MPI. */
static struct pace find_pace(const struct bm_report *report)
{
    double longest_work = 0, most_outside = 0, most_queued = 0, next_queued = 0;
    for (int rank = 0; rank < report->profile->rank_count; rank++) {
        struct bm_rank_time time = bm_rank_time(report, rank);
        double queued = queued_behind_others(report, &report->profile->ranks[rank]);
        longest_work = larger(longest_work, time.work);
        most_outside = larger(most_outside, time.outside_mpi);
        next_queued = larger(next_queued, smaller(most_queued, queued));
        most_queued = larger(most_queued, queued);
    }
    double explained = larger(most_outside, longest_work + most_queued + next_queued);
    return (struct pace){longest_work, larger(0, 1 - explained)};
}

/* The running totals of bm_core_time. Its shares are counted in cores until the end. */
struct sums {
    const struct bm_report *report;
    struct pace pace;
    struct bm_core_time *time;
    double cores;
    int rank_count;
};

/* Add a rank that has this many cores. Those for which it never had a thread are idle throughout.
 * A rank with a fraction of a core still has a whole one whenever it runs. */
static void add_rank(struct sums *sums, int number, double cores)
{
    const struct bm_report *report = sums->report;
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    struct bm_core_time *time = sums->time;
    if (rank->seconds <= 0)
        return;
    double work = bm_rank_time(report, number).work;
    double active = rank->is_sampled ? smaller(cores, larger(1, rank->usage.threads)) : cores;
    /* A rank that lends also borrows, and then works on more cores than it has. */
    double most =
        bm_rank_lends(report, number) ? larger(1, rank->usage.threads) : larger(1, active);
    double useful =
        rank->is_sampled ? smaller(useful_cpus(report, rank), most * work) : cores * work;
    time->share[BM_CORES_USEFUL] += useful;
    time->share[BM_CORES_IDLE] += cores - active + larger(0, active * work - useful);
    time->share[BM_CORES_WAITING] += active * (sums->pace.longest_work - work);
    time->share[BM_CORES_COMMUNICATING] += active * sums->pace.communication;
    time->lent_seconds += rank->usage.lent_seconds;
    time->lent_used_seconds += rank->usage.lent_used_seconds;
    /* The threads of a rank that lends take turns on purpose. */
    for (int rival = bm_rank_lends(report, number) ? BM_RIVAL_OTHER_PROCESSES : 0;
         rival < BM_RIVALS; rival++)
        time->queued[rival] += bm_queued_share(rank, (enum bm_rival) rival);
    time->core_seconds += cores * bm_run_seconds(rank, report->longest_seconds);
    time->is_sampled |= rank->is_sampled;
    sums->cores += cores;
    sums->rank_count++;
}

/* Each core is divided evenly among the ranks that have it in their masks. cores gets the total
 * for one rank of each group. */
static void divide_cores(const struct bm_node_usage *usage, double *cores)
{
    for (const struct bm_core *core = usage->cores; core < usage->cores + usage->core_count;
         core++) {
        int sharers = 0;
        for (int i = 0; i < usage->group_count; i++)
            if (bm_mask_group_cpus_on(usage, &usage->groups[i], core))
                sharers += usage->groups[i].rank_count;
        for (int i = 0; i < usage->group_count && sharers; i++)
            if (bm_mask_group_cpus_on(usage, &usage->groups[i], core))
                cores[i] += 1.0 / sharers;
    }
}

static bindmap_status_t add_nodes(struct sums *sums, const struct bm_alike_nodes *alike)
{
    const struct bm_placement *job = &sums->report->placement;
    struct bm_node_usage usage;
    double *cores = NULL;
    bindmap_status_t status = bm_node_usage_make(job, alike->nodes[0], &usage);
    if (status == BINDMAP_OK && !(cores = calloc((size_t) usage.group_count, sizeof *cores)))
        status = bm_fail_memory();
    if (cores) {
        divide_cores(&usage, cores);
        for (int i = 0; i < alike->node_count; i++)
            for (int local = 0; local < usage.rank_count; local++)
                add_rank(sums, bm_map_node_rank(job->map, alike->nodes[i], local),
                         cores[usage.group_of[local]]);
    }
    free(cores);
    bm_node_usage_free(&usage);
    return status;
}

/* Turn the sums into shares. Where ranks outnumber cores, one rank's loss is another's useful time,
 * so the losses can exceed what the useful time leaves. They are then scaled down. */
static void make_shares(const struct sums *sums)
{
    double *share = sums->time->share, losses = 0;
    share[BM_CORES_USEFUL] = smaller(1, share[BM_CORES_USEFUL] / sums->cores);
    double left = 1 - share[BM_CORES_USEFUL];
    for (int use = BM_CORES_WAITING; use < BM_CORES_CONTENDED; use++)
        losses += share[use] /= sums->cores;
    for (int use = BM_CORES_WAITING; use < BM_CORES_CONTENDED && losses > left; use++)
        share[use] *= left / losses;
    share[BM_CORES_CONTENDED] = larger(0, left - losses);
    for (int rival = 0; rival < BM_RIVALS; rival++)
        sums->time->queued[rival] /= sums->rank_count;
}

bindmap_status_t bm_core_time(const struct bm_report *report, struct bm_core_time *time)
{
    *time = (struct bm_core_time){.seconds = report->longest_seconds};
    struct sums sums = {report, find_pace(report), .time = time};
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < report->placement.alike_count && status == BINDMAP_OK; i++)
        status = add_nodes(&sums, &report->placement.alike[i]);
    if (sums.cores > 0)
        make_shares(&sums);
    return status;
}
