/* The check for cores that are in the ranks' masks, but never had a busy thread. */
#include "audit/check.h"
#include "audit/text.h"
#include "report/seen.h"

/* The most threads that can have been busy at once on node, or 0 if that is not known or does not
 * matter. As in the audit, a job may leave cores idle if its ranks have GPUs. */
static long busy_threads(const struct bm_report *report, int node)
{
    const struct bm_placement *job = &report->placement;
    long threads = 0;
    for (int local = 0; local < bindmap_node_size(job->map, node); local++) {
        int rank = bm_map_node_rank(job->map, node, local);
        if (!bm_was_seen_long(&report->profile->ranks[rank]) || job->ranks[rank].gpu_count > 0)
            return 0;
        threads += report->profile->ranks[rank].usage.threads;
    }
    return threads;
}

/* Flag the nodes on which the busy threads could fill at most half of the cores in the masks. As
 * in the audit, a serial run is no fault, nor is one rank for each of several L3s. */
static bindmap_status_t check_nodes(const struct bm_report *report,
                                    const struct bm_alike_nodes *alike, struct bm_finding *finding)
{
    const struct bm_placement *job = &report->placement;
    struct bm_node_usage usage;
    bindmap_status_t status = bm_node_usage_make(job, alike->nodes[0], &usage);
    bool is_excused =
        status != BINDMAP_OK || job->stated_rows || report->is_pretend ||
        bindmap_size(job->map) == 1 ||
        (usage.rank_count > 1 && usage.rank_count == usage.machine->count[BINDMAP_L3]);
    for (int i = 0; i < alike->node_count && !is_excused && status == BINDMAP_OK; i++) {
        long threads = busy_threads(report, alike->nodes[i]);
        if (threads == 0 || 2 * threads > usage.used_cores)
            continue;
        if (finding->rank_count == 0) {
            int each = (int) ((threads + usage.rank_count - 1) / usage.rank_count);
            bm_write_sentence(finding->message,
                              "The node's ranks have %d cores, but kept at most %ld thread%s busy.",
                              usage.used_cores, threads, bm_plural(threads));
            bm_write_sentence(finding->fix, "Start more threads, or more ranks on each node: %s%d",
                              bm_syntaxes[job->launcher].per_node, usage.used_cores / each);
        }
        for (int local = 0; local < usage.rank_count && status == BINDMAP_OK; local++)
            status =
                bm_finding_add_rank(finding, bm_map_node_rank(job->map, alike->nodes[i], local));
    }
    bm_node_usage_free(&usage);
    return status;
}

bindmap_status_t bm_check_seen_idle_cores(struct bm_report *report)
{
    struct bm_placement *job = &report->placement;
    struct bm_finding seen = {0};
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < job->alike_count && status == BINDMAP_OK; i++)
        status = check_nodes(report, &job->alike[i], &seen);
    if (status == BINDMAP_OK)
        status = bm_finding_merge(&job->findings.of[BM_FINDING_IDLE_CORES], &seen);
    bm_finding_clear(&seen);
    return status;
}
