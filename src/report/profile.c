/* Creates a profile, adds to it, and works out its efficiency. */
#include "report/profile.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/error.h"

const char *const bm_rival_names[BM_RIVALS] = {"own_threads", "other_ranks", "other_processes"};
const char *const bm_rank_state_names[BM_RANK_STATES] = {"finished", "running", "suspended",
                                                         "ended"};
const char *const bm_run_state_names[BM_RUN_STATES] = {"finished", "running", "stopped"};

bindmap_status_t bm_profile_new(int rank_count, struct bm_profile **profile)
{
    struct bm_profile *made = malloc(sizeof *made);
    struct bm_profile_rank *ranks = calloc((size_t) rank_count + 1, sizeof *ranks);
    if (!made || !ranks) {
        free(ranks);
        free(made);
        return bm_fail_memory();
    }
    *made = (struct bm_profile){.rank_count = rank_count, .ranks = ranks};
    *profile = made;
    return BINDMAP_OK;
}

void bm_profile_rank_release(struct bm_profile_rank *rank)
{
    free(rank->peers);
    free(rank->seen_cpus);
    free(rank->waiting.at);
    free(rank->waiting.ranks);
    *rank = (struct bm_profile_rank){.is_missing = true};
}

void bm_profile_run_release(struct bm_profile_run *run)
{
    for (char **word = run->command; word && *word; word++)
        free(*word);
    free(run->command);
    free(run->faults);
    *run = (struct bm_profile_run){0};
}

void bm_profile_free(struct bm_profile *profile)
{
    if (!profile)
        return;
    for (int rank = 0; rank < profile->rank_count; rank++)
        bm_profile_rank_release(&profile->ranks[rank]);
    for (int i = 0; i < profile->group_count; i++)
        free(profile->groups[i].ranks);
    bm_profile_run_release(&profile->run);
    free(profile->ranks);
    free(profile->calls);
    free(profile->groups);
    free(profile);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct bm_profile_peer *left = a, *right = b;
    return left->to - right->to;
}

static int compare_weights(const void *a, const void *b)
{
    const struct bm_profile_peer *left = a, *right = b;
    int order = (left->bytes < right->bytes) - (left->bytes > right->bytes);
    return order ? order : compare_ranks(a, b);
}

bindmap_status_t bm_profile_set_peers(struct bm_profile_rank *rank, struct bm_profile_peer *all,
                                      size_t count)
{
    size_t listed = count < BM_PROFILE_PEERS ? count : BM_PROFILE_PEERS;
    if (!(rank->peers = calloc(listed + 1, sizeof *rank->peers)))
        return bm_fail_memory();
    if (count > listed)
        qsort(all, count, sizeof *all, compare_weights);
    for (size_t i = 0; i < count; i++) {
        if (i < listed) {
            rank->peers[rank->peer_count++] = all[i];
        } else {
            rank->others.peers++;
            rank->others.bytes += all[i].bytes;
            rank->others.messages += all[i].messages;
        }
    }
    qsort(rank->peers, listed, sizeof *rank->peers, compare_ranks);
    return BINDMAP_OK;
}

bindmap_status_t bm_profile_add_call(struct bm_profile *profile, const struct bm_profile_call *call)
{
    for (int i = 0; i < profile->call_count; i++) {
        struct bm_profile_call *total = &profile->calls[i];
        if (!strcmp(total->name, call->name)) {
            total->count += call->count;
            total->bytes += call->bytes;
            total->seconds += call->seconds;
            return BINDMAP_OK;
        }
    }
    if (!BM_ARRAY_MAKE_ROOM(profile->calls, profile->call_count))
        return bm_fail_memory();
    profile->calls[profile->call_count++] = *call;
    return BINDMAP_OK;
}

bindmap_status_t bm_profile_add_group(struct bm_profile *profile, struct bm_profile_group group)
{
    if (!BM_ARRAY_MAKE_ROOM(profile->groups, profile->group_count)) {
        free(group.ranks);
        return bm_fail_memory();
    }
    profile->groups[profile->group_count++] = group;
    return BINDMAP_OK;
}

static int compare_calls(const void *a, const void *b)
{
    const struct bm_profile_call *left = a, *right = b;
    int order = (left->seconds < right->seconds) - (left->seconds > right->seconds);
    return order ? order : strcmp(left->name, right->name);
}

static int compare_groups(const void *a, const void *b)
{
    const struct bm_profile_group *left = a, *right = b;
    for (int i = 0; i < left->rank_count && i < right->rank_count; i++)
        if (left->ranks[i] != right->ranks[i])
            return left->ranks[i] - right->ranks[i];
    return left->rank_count - right->rank_count;
}

void bm_profile_sort(struct bm_profile *profile)
{
    if (profile->call_count)
        qsort(profile->calls, (size_t) profile->call_count, sizeof *profile->calls, compare_calls);
    if (!profile->group_count)
        return;
    qsort(profile->groups, (size_t) profile->group_count, sizeof *profile->groups, compare_groups);
    struct bm_profile_group *kept = profile->groups;
    for (int i = 1; i < profile->group_count; i++) {
        const struct bm_profile_group *group = &profile->groups[i];
        if (compare_groups(kept, group) != 0) {
            *++kept = *group;
            continue;
        }
        kept->bytes += group->bytes;
        kept->messages += group->messages;
        free(group->ranks);
    }
    profile->group_count = (int) (kept - profile->groups) + 1;
}

double bm_profile_longest_seconds(const struct bm_profile *profile)
{
    double longest = 0;
    for (int i = 0; i < profile->rank_count; i++)
        longest = profile->ranks[i].seconds > longest ? profile->ranks[i].seconds : longest;
    return longest;
}

bool bm_profile_efficiency(const struct bm_profile *profile, struct bm_efficiency *efficiency)
{
    double longest = bm_profile_longest_seconds(profile), sum = 0, largest = 0;
    int count = 0;
    for (int i = 0; i < profile->rank_count; i++) {
        const struct bm_profile_rank *rank = &profile->ranks[i];
        if (rank->seconds <= 0)
            continue;
        double share = bm_seconds_outside_mpi(rank) / bm_run_seconds(rank, longest);
        largest = share > largest ? share : largest;
        sum += share;
        count++;
    }
    if (largest <= 0)
        return false;
    *efficiency = (struct bm_efficiency){sum / count, sum / count / largest, largest};
    return true;
}
