/* Follows the waits of a profile to their roots, and judges whether the job has stalled. */
#include "report/hang.h"

#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "util/error.h"

/* A wait is long for a job if it is longer than all of these: the least seconds, a multiple of the
 * longest call that has returned, and a share of the run, which counts up to the most seconds. */
#define STALL_LEAST_SECONDS 10.0
#define STALL_CALL_MULTIPLE 5
#define STALL_RUN_SHARE 0.1
#define STALL_RUN_MOST_SECONDS 600.0

static bool is_waiting(const struct bm_profile_rank *rank)
{
    return rank->waiting.seconds > 0 && !rank->now.has_ended_early;
}

/* ---- Roots ---- */

/* Count the ranks that wait for each rank. */
static void count_waiters(const struct bm_profile *profile, bool only_deadlocked, int *counts)
{
    memset(counts, 0, (size_t) profile->rank_count * sizeof *counts);
    for (int i = 0; i < profile->rank_count; i++) {
        const struct bm_profile_wait *wait = &profile->ranks[i].waiting;
        if (only_deadlocked ? wait->is_deadlocked : is_waiting(&profile->ranks[i]))
            for (int at = 0; at < wait->rank_count; at++)
                counts[wait->ranks[at]]++;
    }
}

/* Keep the ranks that are on a cycle or behind one, by taking away, again and again, a rank that no
 * remaining rank waits for. is_root starts with the ranks whose waits counts includes. Returns
 * whether any remain. */
static bool keep_cycles(const struct bm_profile *profile, int *counts, int *stack, bool *is_root)
{
    int height = 0, remaining = 0;
    for (int rank = 0; rank < profile->rank_count; rank++) {
        remaining += is_root[rank];
        if (is_root[rank] && !counts[rank])
            stack[height++] = rank;
    }
    for (; height; remaining--) {
        int rank = stack[--height];
        const struct bm_profile_wait *wait = &profile->ranks[rank].waiting;
        is_root[rank] = false;
        for (int i = 0; i < wait->rank_count; i++)
            if (--counts[wait->ranks[i]] == 0 && is_root[wait->ranks[i]])
                stack[height++] = wait->ranks[i];
    }
    return remaining > 0;
}

/* The kinds of root, of which the first that has any ranks counts. */
enum root_kind {
    DEADLOCKED_CYCLE,
    DEADLOCKED, /* with wildcards, which list no ranks and so close no cycle */
    AWAITED,    /* it does not wait, and another rank waits for it */
    CYCLE,
    POSSIBLE_SOURCE, /* it does not wait, and another rank waits for a wildcard */
    LAST_WAITER,     /* it waits for no rank that is known */
    ROOT_KINDS
};

static bool is_candidate(const struct bm_profile_rank *rank, enum root_kind kind, int waiter_count,
                         bool has_wildcard)
{
    switch (kind) {
    case DEADLOCKED_CYCLE:
    case DEADLOCKED:
        return rank->waiting.is_deadlocked;
    case AWAITED:
        return !is_waiting(rank) && waiter_count;
    case CYCLE:
        return is_waiting(rank);
    case POSSIBLE_SOURCE:
        return !is_waiting(rank) && has_wildcard;
    default:
        return is_waiting(rank) && !rank->waiting.rank_count;
    }
}

/* Fill in hang->roots, which has room for all ranks, and return their kind. */
static enum root_kind find_roots(const struct bm_profile *profile, bool has_wildcard, int *counts,
                                 bool *is_root, struct bm_hang *hang)
{
    enum root_kind kind = 0;
    for (; kind < ROOT_KINDS; kind++) {
        count_waiters(profile, kind == DEADLOCKED_CYCLE, counts);
        for (int i = 0; i < profile->rank_count; i++)
            is_root[i] = is_candidate(&profile->ranks[i], kind, counts[i], has_wildcard);
        if ((kind == DEADLOCKED_CYCLE || kind == CYCLE) &&
            !keep_cycles(profile, counts, hang->roots, is_root))
            continue;
        for (int i = 0; i < profile->rank_count; i++)
            if (is_root[i])
                hang->roots[hang->root_count++] = i;
        if (hang->root_count)
            break;
    }
    return kind;
}

/* ---- The verdict ---- */

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* A root that still makes MPI calls is at work, so the job has not stalled. */
static bool has_stalled(const struct bm_profile *profile, const struct bm_hang *hang)
{
    double run = STALL_RUN_SHARE * (bm_profile_longest_seconds(profile) - hang->longest_wait);
    double limit =
        larger(STALL_LEAST_SECONDS, run < STALL_RUN_MOST_SECONDS ? run : STALL_RUN_MOST_SECONDS);
    for (int i = 0; i < profile->rank_count; i++)
        limit = larger(limit, STALL_CALL_MULTIPLE * profile->ranks[i].longest_call_seconds);
    for (int i = 0; i < hang->root_count; i++) {
        const struct bm_profile_rank *root = &profile->ranks[hang->roots[i]];
        if (!root->is_missing && !root->now.has_ended_early &&
            root->now.state != BM_RANK_SUSPENDED && root->now.quiet_seconds < limit)
            return false;
    }
    return hang->longest_wait >= limit;
}

bindmap_status_t bm_hang_find(const struct bm_profile *profile, struct bm_hang *hang)
{
    bool has_wildcard = false;
    *hang = (struct bm_hang){.verdict = BM_HANG_NONE};
    for (const struct bm_profile_rank *rank = profile->ranks;
         rank < profile->ranks + profile->rank_count; rank++) {
        if (is_waiting(rank)) {
            hang->longest_wait = larger(hang->longest_wait, rank->waiting.seconds);
            has_wildcard |= rank->waiting.is_wildcard;
        }
    }
    if (hang->longest_wait <= 0)
        return BINDMAP_OK;
    size_t count = (size_t) profile->rank_count;
    int *counts = calloc(count, sizeof *counts);
    bool *is_root = calloc(count, sizeof *is_root);
    bool has_memory = (hang->roots = calloc(count, sizeof *hang->roots)) && counts && is_root;
    if (has_memory) {
        enum root_kind kind = find_roots(profile, has_wildcard, counts, is_root, hang);
        hang->is_cycle = kind <= DEADLOCKED || kind == CYCLE;
        hang->verdict = kind <= DEADLOCKED           ? BM_HANG_DEADLOCK
                        : has_stalled(profile, hang) ? BM_HANG_STALLED
                                                     : BM_HANG_WAITING;
    }
    free(counts);
    free(is_root);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}

/* ---- Words ---- */

/* Write what a root does, after its name. */
static void put_doing(FILE *out, const struct bm_profile_rank *root, bool is_past)
{
    const struct bm_profile_now *now = &root->now;
    const char *is = is_past ? "was" : "is", *has = is_past ? "had" : "has";
    if (root->is_missing)
        fputs("cannot be seen, since its node's part is missing", out);
    else if (now->has_ended_early)
        fprintf(out, "%s ended without MPI_Finalize", has);
    else if (now->state == BM_RANK_SUSPENDED)
        fprintf(out, "%s stopped by a signal or a debugger", is);
    else if (is_waiting(root))
        fprintf(out, "%s in %s, and %s", is, root->waiting.call,
                root->waiting.ranks ? "no rank is missing from it"
                                    : "whom that waits for is not known");
    else if (now->quiet_seconds < 1)
        fprintf(out, "%s at work, and still making MPI calls", is);
    else if (!root->is_sampled)
        fprintf(out, "%s been outside MPI for %.0f s", has, now->quiet_seconds);
    else
        fprintf(out, "%s outside MPI, and %s; its last call was %.0f s %s", is,
                bm_rank_is_asleep(now) ? "asleep or blocked" : "computing", now->quiet_seconds,
                is_past ? "before" : "ago");
}

static void put_cycle(FILE *out, const struct bm_profile *profile, const struct bm_hang *hang,
                      const char *ranks, bool is_past)
{
    const struct bm_profile_wait *first = &profile->ranks[hang->roots[0]].waiting;
    bool is_one_call = true, is_one_place = first->at;
    for (int i = 1; i < hang->root_count; i++) {
        const struct bm_profile_wait *wait = &profile->ranks[hang->roots[i]].waiting;
        is_one_call = is_one_call && !strcmp(wait->call, first->call);
        is_one_place = is_one_place && wait->at && !strcmp(wait->at, first->at);
    }
    if (hang->root_count == 1)
        fprintf(out, "Rank %s wait%s for itself", ranks, is_past ? "ed" : "s");
    else
        fprintf(out, "Ranks %s wait%s for each other", ranks, is_past ? "ed" : "");
    if (is_one_call)
        fprintf(out, " in %s", first->call);
    if (is_one_call && is_one_place)
        fprintf(out, " at %s", first->at);
    if (hang->verdict != BM_HANG_DEADLOCK)
        fputs(", but a message or another thread may still free them", out);
}

void bm_hang_describe(const struct bm_profile *profile, const struct bm_hang *hang,
                      char sentence[BM_SENTENCE_SIZE])
{
    memset(sentence, 0, BM_SENTENCE_SIZE);
    FILE *out = hang->root_count ? fmemopen(sentence, BM_SENTENCE_SIZE - 1, "w") : NULL;
    if (!out)
        return;
    char ranks[48];
    const struct bm_profile_rank *first = &profile->ranks[hang->roots[0]];
    bool is_past = profile->run.state == BM_RUN_STOPPED;
    bm_list_numbers(ranks, sizeof ranks, hang->roots, hang->root_count);
    if (hang->is_cycle) {
        put_cycle(out, profile, hang, ranks, is_past);
    } else {
        if (hang->root_count > 1)
            fprintf(out, "The waits end at %d ranks (%s). ", hang->root_count, ranks);
        fprintf(out, "Rank %d%s%.64s ", hang->roots[0], first->host ? " on " : "",
                first->host ? first->host : "");
        put_doing(out, first, is_past);
    }
    fputc('.', out);
    fclose(out);
}

bindmap_status_t bm_hang_findings(const struct bm_profile *profile, struct bm_findings *findings)
{
    struct bm_hang hang;
    bindmap_status_t status = bm_hang_find(profile, &hang);
    bool is_deadlock = hang.verdict == BM_HANG_DEADLOCK;
    struct bm_finding *finding =
        &findings->of[is_deadlock ? BM_FINDING_DEADLOCK : BM_FINDING_STALLED];
    if (status != BINDMAP_OK || hang.verdict < BM_HANG_STALLED || finding->rank_count) {
        free(hang.roots);
        return status;
    }
    free(finding->ranks);
    *finding = (struct bm_finding){is_deadlock, .rank_count = hang.root_count, .ranks = hang.roots};
    bm_hang_describe(profile, &hang, finding->message);
    snprintf(finding->fix, sizeof finding->fix, "%s",
             is_deadlock
                 ? "Such a job never goes on. Check that each receive has its send, and that "
                   "all ranks make their collectives in the same order."
                 : "Find out what these ranks do, as with 'gdb -p PID' on their node. "
                   "'bindmap run --hang-timeout SECONDS' ends such a job.");
    return BINDMAP_OK;
}
