/* The check for more threads than the ranks' masks, or their cgroup's quota, have CPUs for. */
#include "audit/check.h"
#include "audit/text.h"

static void check_masks(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    long total = 0;
    for (int i = 0; i < usage->group_count; i++)
        total += usage->groups[i].threads;

    for (const struct bm_mask_group *group = usage->groups;
         group < usage->groups + usage->group_count; group++) {
        /* An unbound group competes with all threads of the node. Where every rank has one thread,
         * too many ranks are left to bm_check_overlap. */
        long threads = group->is_unbound ? total : group->threads;
        int ranks = group->is_unbound ? usage->rank_count : group->rank_count;
        if (threads == ranks || threads <= group->cpu_count || !bm_flag_group(result, usage, group))
            continue;
        bm_write_sentence(result->message, "The %ld threads of %s take turns on %d CPU%s.", threads,
                          ranks > group->rank_count ? "the node"
                                                    : bm_group_ranks_text(usage, group).text,
                          group->cpu_count, bm_plural(group->cpu_count));
    }
}

/* Flag the ranks under the same quota as the rank first, if they have more threads than it has
 * CPUs. */
static void check_quota(const struct bm_node_usage *usage, int first,
                        struct bm_check_result *result)
{
    struct bm_quota quota = bm_usage_resources(usage, first)->quota;
    long threads = 0;
    int ranks = 0;
    for (int local = first; local < usage->rank_count; local++) {
        if (bm_quota_is_same(bm_usage_resources(usage, local)->quota, quota)) {
            threads += bm_usage_threads(usage, local);
            ranks++;
        }
    }
    /* A quota of all the job's CPUs, or more, is not what holds the job back. */
    if (threads <= quota.cpus || quota.cpus >= usage->usable_cpus)
        return;
    for (int local = first; local < usage->rank_count; local++)
        if (bm_quota_is_same(bm_usage_resources(usage, local)->quota, quota))
            bm_flag_rank(result, local);
    if (result->message[0])
        return;
    bm_write_sentence(result->message,
                      "The %ld threads of %d rank%s take turns on a cgroup's quota of %d CPU%s.",
                      threads, ranks, bm_plural(ranks), quota.cpus, bm_plural(quota.cpus));
    if (ranks <= quota.cpus)
        bm_fix_threads(usage, "Raise the quota, or start fewer threads", quota.cpus / ranks,
                       result->fix);
    else
        bm_write_sentence(result->fix, "Raise the quota, or start fewer ranks on each node: %s%d",
                          bm_syntaxes[usage->job->launcher].per_node, quota.cpus);
}

/* Quotas come first, since no other binding helps against one. */
void bm_check_threads(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    for (int local = 0; local < usage->rank_count; local++) {
        struct bm_quota quota = bm_usage_resources(usage, local)->quota;
        if (quota.cpus && quota.cgroup == local)
            check_quota(usage, local, result);
    }
    check_masks(usage, result);
}
