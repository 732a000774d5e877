/* Create, finish and free a report. Finishing finds the sets of alike nodes, by hashing what each
 * node's ranks use, and then runs the audit and the checks of a profile. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "report/hang.h"
#include "report/seen.h"
#include "util/error.h"

bindmap_status_t bm_report_new(const bindmap_t *map, const char *launcher,
                               struct bm_report **report)
{
    struct bm_report *made = calloc(1, sizeof *made);
    struct bm_rank_resources *ranks = calloc((size_t) bm_map_size(map), sizeof *ranks);
    if (!made || !ranks) {
        free(made);
        free(ranks);
        return bm_fail_memory();
    }
    for (int rank = 0; rank < bm_map_size(map); rank++)
        ranks[rank].nic = -1;
    made->placement.map = map;
    made->placement.launcher = bm_syntax_parse(launcher);
    made->is_pretend = bm_map_flags(map) & BM_BIND_MAP_PRETEND;
    made->placement.ranks = ranks;
    *report = made;
    return BINDMAP_OK;
}

bindmap_status_t bm_report_set(struct bm_report *report, int rank,
                               const struct bm_rank_resources *resources)
{
    struct bm_rank_resources copy = *resources;
    size_t size = (size_t) resources->gpu_count * sizeof *resources->gpus;
    copy.gpus = size ? malloc(size) : NULL;
    bool has_memory = copy.gpus || !size;
    for (int i = 0; i < BM_TEXTS; i++)
        has_memory &= !resources->texts[i] || (copy.texts[i] = strdup(resources->texts[i]));
    if (!has_memory) {
        bm_rank_resources_free(&copy);
        return bm_fail_memory();
    }
    if (size)
        memcpy(copy.gpus, resources->gpus, size);
    bm_rank_resources_free(&report->placement.ranks[rank]);
    report->placement.ranks[rank] = copy;
    return BINDMAP_OK;
}

struct node_hash {
    struct bm_id id;
    int node;
};

/* Add to id everything about rank that must match for two nodes to be alike. Nodes with the same
 * bind map share its rows in memory, so the address of a row stands for the machine and the mask.
 * UUIDs differ from node to node, and are left out. */
static struct bm_id hash_rank(struct bm_id id, const struct bm_placement *job, int rank)
{
    const struct bm_rank_resources *resources = &job->ranks[rank];
    const int64_t facts[] = {(intptr_t) bm_map_row(job->map, rank),
                             resources->threads,
                             resources->granted,
                             resources->quota.cpus,
                             resources->quota.cgroup,
                             resources->nic,
                             resources->gpu_count,
                             resources->usable_gpus};
    id = bm_hash(id, facts, sizeof facts);
    for (int i = 0; i < BM_TEXTS; i++)
        id =
            bm_hash_text(id, i == BM_TEXT_MIG && resources->texts[i] ? "MIG" : resources->texts[i]);
    for (int i = 0; i < resources->gpu_count; i++)
        id = bm_hash(id, &resources->gpus[i].device, sizeof resources->gpus[i].device);
    if (job->stated_rows)
        id = bm_hash(id, job->stated_rows[rank].index, sizeof job->stated_rows[rank].index);
    return id;
}

static int compare_node_hashes(const void *a, const void *b)
{
    const struct node_hash *first = a;
    const struct node_hash *second = b;
    int order = bm_id_compare(first->id, second->id);
    return order ? order : first->node - second->node;
}

static int compare_alike(const void *a, const void *b)
{
    return ((const struct bm_alike_nodes *) a)->nodes[0] -
           ((const struct bm_alike_nodes *) b)->nodes[0];
}

/* Fill in job->alike. One allocation holds the sets and, after them, their lists of nodes. */
static bindmap_status_t find_alike(struct bm_placement *job)
{
    size_t count = (size_t) bindmap_node_count(job->map);
    struct node_hash *order = calloc(count, sizeof *order);
    struct bm_alike_nodes *alike = calloc(count, sizeof *alike + sizeof(int));
    if (!order || !alike) {
        free(order);
        free(alike);
        return bm_fail_memory();
    }
    for (int node = 0; node < (int) count; node++) {
        order[node].node = node;
        for (int local = 0, size = bindmap_node_size(job->map, node); local < size; local++)
            order[node].id =
                hash_rank(order[node].id, job, bm_map_node_rank(job->map, node, local));
    }
    qsort(order, count, sizeof *order, compare_node_hashes);

    int *nodes = (int *) (alike + count);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = order[i].node;
        if (i == 0 || !bm_id_equal(order[i].id, order[i - 1].id))
            alike[job->alike_count++].nodes = &nodes[i];
        alike[job->alike_count - 1].node_count++;
    }
    qsort(alike, (size_t) job->alike_count, sizeof *alike, compare_alike);
    job->alike = alike;
    free(order);
    return BINDMAP_OK;
}

/* Free what an earlier bm_report_finish has worked out. A saved report without machines keeps the
 * findings of the audit, which cannot be worked out again. */
static void forget_results(struct bm_report *report)
{
    struct bm_placement *job = &report->placement;
    free(job->alike);
    job->alike = NULL;
    job->alike_count = 0;
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        bool is_of_profile = id == BM_FINDING_DEADLOCK || id == BM_FINDING_STALLED ||
                             id == BM_FINDING_CPU_CONTENTION || id == BM_FINDING_UNEVEN_WORK;
        if (!job->stated_rows || (report->profile && is_of_profile))
            bm_finding_clear(&job->findings.of[id]);
    }
}

/* The check of the balance comes last, as a hang or a shortage of CPUs can explain a wait. */
static bindmap_status_t check_profile(struct bm_report *report)
{
    report->longest_seconds = bm_profile_longest_seconds(report->profile);
    bindmap_status_t status = bm_drop_disproved(report);
    if (status == BINDMAP_OK)
        status = bm_check_seen_queueing(report);
    if (status == BINDMAP_OK)
        status = bm_check_seen_idle_cores(report);
    if (status == BINDMAP_OK)
        status = bm_hang_findings(report->profile, &report->placement.findings);
    if (status == BINDMAP_OK)
        status = bm_check_seen_balance(report);
    return status == BINDMAP_OK ? bm_audit_count(&report->placement) : status;
}

bindmap_status_t bm_report_finish(struct bm_report *report)
{
    forget_results(report);
    bindmap_status_t status = find_alike(&report->placement);
    if (status == BINDMAP_OK)
        status = bm_audit(&report->placement);
    return status == BINDMAP_OK && report->profile ? check_profile(report) : status;
}

void bm_report_free(struct bm_report *report)
{
    if (!report)
        return;
    for (int rank = 0; rank < bm_map_size(report->placement.map); rank++)
        bm_rank_resources_free(&report->placement.ranks[rank]);
    for (int id = 0; id < BM_FINDING_IDS; id++)
        free(report->placement.findings.of[id].ranks);
    free(report->placement.ranks);
    free(report->placement.stated_rows);
    free(report->placement.alike);
    bm_profile_free(report->profile);
    free(report);
}
