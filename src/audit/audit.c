/* Run every check on a placement, and collect the results as findings. Nodes that are alike have
 * the same findings, so only the first of each set is checked. */
#include "audit/audit.h"

#include <stdlib.h>
#include <string.h>

#include "audit/check.h"
#include "util/error.h"

static const struct {
    void (*run)(const struct bm_node_usage *usage, struct bm_check_result *result);
    /* The first words of the default fix, which suggests a new binding. NULL if the check always
     * writes its own fix. */
    const char *goal;
    bool is_error;
    bool needs_machine; /* the check is skipped for a saved report without machines */
} checks[BM_FINDING_IDS] = {
    [BM_FINDING_OVERLAP] = {bm_check_overlap, "Give each rank CPUs of its own", .is_error = true},
    [BM_FINDING_TOO_MANY_THREADS] = {bm_check_threads, "Give each thread a CPU", .is_error = true},
    [BM_FINDING_STACKED_THREADS] = {bm_check_stacking, .is_error = true, .needs_machine = true},
    [BM_FINDING_LAUNCHER_MISMATCH] = {.run = bm_check_launcher_masks},
    [BM_FINDING_OTHER_JOB] = {.run = bm_check_other_jobs},
    [BM_FINDING_UNBOUND] = {bm_check_unbound, "Bind each rank to cores", .needs_machine = true},
    [BM_FINDING_SHARED_CORE] = {bm_check_shared_cores, "Give each rank whole cores",
                                .needs_machine = true},
    [BM_FINDING_SPANS_NUMA] = {bm_check_numa, "Keep each rank in one NUMA node",
                               .needs_machine = true},
    [BM_FINDING_IMBALANCE] = {bm_check_balance, "Spread the ranks evenly", .needs_machine = true},
    [BM_FINDING_IDLE_CORES] = {bm_check_idle_cores, .needs_machine = true},
    [BM_FINDING_MIXED_CPU_KINDS] = {bm_check_cpu_kinds, .needs_machine = true},
    [BM_FINDING_FAR_GPU] = {bm_check_far_gpus, .needs_machine = true},
    [BM_FINDING_REMOTE_MEMORY] = {bm_check_memory, .needs_machine = true},
    [BM_FINDING_IDLE_GPUS] = {bm_check_idle_gpus, .needs_machine = true},
    [BM_FINDING_UNEVEN_RANKS] = {bm_check_rank_count, .needs_machine = true},
};

/* Add the flagged ranks, on every node of alike, to finding. The finding keeps the message and the
 * fix of the first node on which it was found. */
static bindmap_status_t add_to_finding(const struct bm_node_usage *usage,
                                       const struct bm_alike_nodes *alike,
                                       const struct bm_check_result *result,
                                       struct bm_finding *finding)
{
    int flagged = 0;
    for (int local = 0; local < usage->rank_count; local++)
        flagged += result->is_flagged[local];
    int count = finding->rank_count + flagged * alike->node_count;
    int *ranks = reallocarray(finding->ranks, (size_t) count, sizeof *ranks);
    if (!ranks)
        return bm_fail_memory();
    finding->ranks = ranks;
    if (finding->rank_count == 0) {
        memcpy(finding->message, result->message, sizeof finding->message);
        memcpy(finding->fix, result->fix, sizeof finding->fix);
    }
    for (int i = 0; i < alike->node_count; i++)
        for (int local = 0; local < usage->rank_count; local++)
            if (result->is_flagged[local])
                ranks[finding->rank_count++] =
                    bm_map_node_rank(usage->job->map, alike->nodes[i], local);
    return BINDMAP_OK;
}

static bindmap_status_t run_check(struct bm_placement *job, const struct bm_node_usage *usage,
                                  const struct bm_alike_nodes *alike, int id)
{
    struct bm_check_result result = {.is_flagged =
                                         calloc((size_t) usage->rank_count, sizeof(bool))};
    if (!result.is_flagged)
        return bm_fail_memory();
    checks[id].run(usage, &result);

    bindmap_status_t status = result.is_out_of_memory ? bm_fail_memory() : BINDMAP_OK;
    if (status == BINDMAP_OK && result.message[0]) {
        if (!result.fix[0])
            bm_fix_binding(usage, checks[id].goal, result.fix);
        job->findings.of[id].is_error = checks[id].is_error;
        status = add_to_finding(usage, alike, &result, &job->findings.of[id]);
    }
    free(result.is_flagged);
    return status;
}

static bindmap_status_t audit_alike(struct bm_placement *job, const struct bm_alike_nodes *alike,
                                    const bool *is_wanted)
{
    struct bm_node_usage usage;
    bindmap_status_t status = bm_node_usage_make(job, alike->nodes[0], &usage);
    for (int id = 0; id < BM_FINDING_IDS && status == BINDMAP_OK; id++)
        if (is_wanted[id])
            status = run_check(job, &usage, alike, id);
    bm_node_usage_free(&usage);
    return status;
}

/* Count the nodes that have a rank of finding. seen has an entry for each node, which this sets to
 * stamp to mark it. No entry may equal stamp beforehand. */
static int count_nodes(const struct bm_placement *job, const struct bm_finding *finding, int *seen,
                       int stamp)
{
    int count = 0;
    for (int i = 0; i < finding->rank_count; i++) {
        int node = bindmap_node(job->map, finding->ranks[i]);
        count += seen[node] != stamp;
        seen[node] = stamp;
    }
    return count;
}

bindmap_status_t bm_audit_count(struct bm_placement *job)
{
    int *seen = calloc((size_t) bindmap_node_count(job->map), sizeof *seen);
    if (!seen)
        return bm_fail_memory();
    struct bm_findings *findings = &job->findings;
    findings->count = findings->error_count = 0;
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        struct bm_finding *finding = &findings->of[id];
        bm_finding_sort(finding);
        finding->node_count = count_nodes(job, finding, seen, id + 1);
        findings->count += finding->rank_count > 0;
        findings->error_count += finding->rank_count > 0 && finding->is_error;
    }
    free(seen);
    return BINDMAP_OK;
}

bindmap_status_t bm_audit(struct bm_placement *job)
{
    /* A saved report without machines keeps the findings that it came with, and cannot be given the
     * checks that need a machine. */
    bool is_wanted[BM_FINDING_IDS];
    for (int id = 0; id < BM_FINDING_IDS; id++)
        is_wanted[id] = checks[id].run && !bm_finding(&job->findings, id) &&
                        !(job->stated_rows && checks[id].needs_machine);

    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < job->alike_count && status == BINDMAP_OK; i++)
        status = audit_alike(job, &job->alike[i], is_wanted);
    return status == BINDMAP_OK ? bm_audit_count(job) : status;
}
