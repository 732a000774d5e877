#include "audit/audit.h"

#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "util/error.h"

static const struct {
    void (*run)(const struct bm_survey *survey, struct bm_verdict *verdict);
    const char *aim; /* of the usual fix, a new binding; NULL where the check has its own */
    bool is_error;
    bool needs_machine;
} checks[BM_FINDING_IDS] = {
    [BM_FINDING_OVERLAP] = {bm_check_overlap, "Give each rank CPUs of its own", .is_error = true},
    [BM_FINDING_TOO_MANY_THREADS] = {bm_check_threads, "Give each thread a CPU", .is_error = true},
    [BM_FINDING_LAUNCHER_MISMATCH] = {.run = bm_check_claims},
    [BM_FINDING_UNBOUND] = {bm_check_unbound, "Bind each rank to cores", .needs_machine = true},
    [BM_FINDING_SHARED_CORE] = {bm_check_shared_cores, "Give each rank whole cores",
                                .needs_machine = true},
    [BM_FINDING_SPANS_NUMA] = {bm_check_numa, "Keep each rank in one NUMA node",
                               .needs_machine = true},
    [BM_FINDING_IMBALANCE] = {bm_check_balance, "Spread the ranks evenly", .needs_machine = true},
    [BM_FINDING_IDLE_CORES] = {bm_check_idle_cores, .needs_machine = true},
    [BM_FINDING_MIXED_CPU_KINDS] = {bm_check_cpu_kinds, .needs_machine = true},
    [BM_FINDING_FAR_GPU] = {bm_check_gpus, .needs_machine = true},
};

bool bm_blame(struct bm_verdict *verdict, int local)
{
    verdict->blames[local] = true;
    return !verdict->message[0];
}

bool bm_blame_pool(struct bm_verdict *verdict, const struct bm_survey *survey,
                   const struct bm_pool *pool)
{
    for (int local = pool->first_rank, left = pool->rank_count; left; local++)
        if (bm_survey_pool(survey, local) == pool) {
            verdict->blames[local] = true;
            left--;
        }
    return !verdict->message[0];
}

struct bm_words bm_cpu_words(const struct bm_survey *survey, const uint64_t *mask)
{
    char list[40];
    struct bm_words words;
    bm_list_mask(list, sizeof list, mask, survey->machine->mask_words);
    snprintf(words.text, sizeof words.text, "CPU%s %s", strpbrk(list, ",-") ? "s" : "", list);
    return words;
}

struct bm_words bm_pool_words(const struct bm_survey *survey, const struct bm_pool *pool)
{
    char text[32];
    struct bm_list list = bm_list_start(text, sizeof text);
    for (int local = 0; local < survey->rank_count; local++)
        if (bm_survey_pool(survey, local) == pool)
            bm_list_add(&list, survey->ranks[local]);
    struct bm_words words;
    snprintf(words.text, sizeof words.text, "rank%s %s", bm_plural(pool->rank_count),
             bm_list_end(&list));
    return words;
}

/* Add the blamed ranks of every node of fold to finding. */
static bindmap_status_t record(const struct bm_survey *survey, const struct bm_fold *fold,
                               const struct bm_verdict *verdict, struct bm_finding *finding)
{
    int blamed = 0;
    for (int local = 0; local < survey->rank_count; local++)
        blamed += verdict->blames[local];
    int count = finding->rank_count + blamed * fold->node_count;
    int *ranks = reallocarray(finding->ranks, (size_t) count, sizeof *ranks);
    if (!ranks)
        return bm_fail_memory();
    finding->ranks = ranks;
    if (finding->rank_count == 0) {
        memcpy(finding->message, verdict->message, sizeof finding->message);
        memcpy(finding->fix, verdict->fix, sizeof finding->fix);
    }
    for (int i = 0; i < fold->node_count; i++)
        for (int local = 0; local < survey->rank_count; local++)
            if (verdict->blames[local])
                ranks[finding->rank_count++] =
                    bm_map_node_rank(survey->report->map, fold->nodes[i], local);
    return BINDMAP_OK;
}

static bindmap_status_t run_check(struct bm_report *report, const struct bm_survey *survey,
                                  const struct bm_fold *fold, int id)
{
    struct bm_verdict verdict = {.blames = calloc((size_t) survey->rank_count, sizeof(bool))};
    if (!verdict.blames)
        return bm_fail_memory();
    checks[id].run(survey, &verdict);

    bindmap_status_t status = verdict.is_out_of_memory ? bm_fail_memory() : BINDMAP_OK;
    if (status == BINDMAP_OK && verdict.message[0]) {
        if (checks[id].aim)
            bm_fix_binding(survey, checks[id].aim, verdict.fix);
        report->findings.of[id].is_error = checks[id].is_error;
        status = record(survey, fold, &verdict, &report->findings.of[id]);
    }
    free(verdict.blames);
    return status;
}

static bindmap_status_t audit_fold(struct bm_report *report, const struct bm_fold *fold,
                                   const bool *is_wanted)
{
    struct bm_survey survey;
    bindmap_status_t status = bm_survey_make(report, fold->nodes[0], &survey);
    for (int id = 0; id < BM_FINDING_IDS && status == BINDMAP_OK; id++)
        if (is_wanted[id])
            status = run_check(report, &survey, fold, id);
    bm_survey_free(&survey);
    return status;
}

/* seen has a number for each node, none of which is stamp. */
static int count_nodes(const struct bm_report *report, const struct bm_finding *finding, int *seen,
                       int stamp)
{
    int count = 0;
    for (int i = 0; i < finding->rank_count; i++) {
        int node = bindmap_node(report->map, finding->ranks[i]);
        count += seen[node] != stamp;
        seen[node] = stamp;
    }
    return count;
}

static bindmap_status_t sum_up(struct bm_report *report)
{
    int *seen = calloc((size_t) bindmap_node_count(report->map), sizeof *seen);
    if (!seen)
        return bm_fail_memory();
    struct bm_findings *findings = &report->findings;
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        struct bm_finding *finding = &findings->of[id];
        bm_finding_sort(finding);
        finding->node_count = count_nodes(report, finding, seen, id + 1);
        findings->count += finding->rank_count > 0;
        findings->error_count += finding->rank_count > 0 && finding->is_error;
    }
    free(seen);
    return BINDMAP_OK;
}

bindmap_status_t bm_audit(struct bm_report *report)
{
    /* A document without machines keeps the findings that it came with. */
    bool is_wanted[BM_FINDING_IDS];
    for (int id = 0; id < BM_FINDING_IDS; id++)
        is_wanted[id] = !bm_finding(&report->findings, id) &&
                        !(report->stated_rows && checks[id].needs_machine);

    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < report->fold_count && status == BINDMAP_OK; i++)
        status = audit_fold(report, &report->folds[i], is_wanted);
    return status == BINDMAP_OK ? sum_up(report) : status;
}
