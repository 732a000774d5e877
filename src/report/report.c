#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "audit/audit.h"
#include "util/error.h"
#include "util/settings.h"

bindmap_status_t bm_report_new(const bindmap_t *map, const char *launcher,
                               struct bm_report **report)
{
    struct bm_report *made = calloc(1, sizeof *made);
    struct bm_report_rank *ranks = calloc((size_t) bm_map_size(map), sizeof *ranks);
    if (!made || !ranks) {
        free(made);
        free(ranks);
        return bm_fail_memory();
    }
    for (int rank = 0; rank < bm_map_size(map); rank++)
        ranks[rank].nic = -1;
    made->map = map;
    made->launcher = bm_syntax_parse(launcher);
    made->is_pretend = bm_map_flags(map) & BM_BIND_MAP_PRETEND;
    made->ranks = ranks;
    *report = made;
    return BINDMAP_OK;
}

bindmap_status_t bm_report_set(struct bm_report *report, int rank,
                               const struct bm_report_rank *uses)
{
    struct bm_report_rank copy = *uses;
    size_t size = (size_t) uses->gpu_count * sizeof *uses->gpus;
    copy.gpus = size ? malloc(size) : NULL;
    copy.places = uses->places ? strdup(uses->places) : NULL;
    if ((size && !copy.gpus) || (uses->places && !copy.places)) {
        free(copy.gpus);
        free(copy.places);
        return bm_fail_memory();
    }
    if (size)
        memcpy(copy.gpus, uses->gpus, size);
    free(report->ranks[rank].gpus);
    free(report->ranks[rank].places);
    report->ranks[rank] = copy;
    return BINDMAP_OK;
}

struct bm_report_rank bm_report_describe(const struct bm_rank_devices *devices,
                                         const struct bm_gpu_view *view,
                                         const struct bm_device_label *labels,
                                         struct bm_report_gpu *gpus)
{
    for (int i = 0; i < devices->gpu_count; i++) {
        int device = devices->gpus[i].device;
        int seen = view && view->is_ordered ? bm_gpu_view_find(view, device) : -1;
        gpus[i] = (struct bm_report_gpu){device, seen < 0 ? -1 : view->number[seen], ""};
        if (labels)
            snprintf(gpus[i].uuid, sizeof gpus[i].uuid, "%s", labels[device].uuid);
    }
    return (struct bm_report_rank){
        .nic = devices->nic.device, .gpu_count = devices->gpu_count, .gpus = gpus};
}

int bm_report_default_threads(void)
{
    int threads = bm_setting_int("OMP_NUM_THREADS", 0);
    return threads < BM_MAX_THREADS ? threads : BM_MAX_THREADS;
}

bindmap_status_t bm_report_assign(struct bm_report *report, int threads)
{
    const struct bm_device_label *labels = bm_map_labels(report->map);
    struct bm_gpu_view view;
    bm_gpu_view_read(bindmap_machine(report->map, 0), labels, &view);

    struct bm_rank_devices *devices;
    struct bm_gpu_request request = {.views = &view, .is_view_common = true};
    bindmap_status_t status = bm_devices_assign(report->map, 0, &request, &devices);
    if (status != BINDMAP_OK)
        return status;
    for (int rank = 0; rank < bm_map_size(report->map) && status == BINDMAP_OK; rank++) {
        struct bm_report_gpu gpus[BM_MAX_GPUS];
        struct bm_report_rank uses = bm_report_describe(&devices[rank], &view, labels, gpus);
        uses.threads = threads;
        status = bm_report_set(report, rank, &uses);
    }
    free(devices);
    return status;
}

struct likeness {
    struct bm_id id;
    int node;
};

/* Alike nodes share their rows, so a row's address stands for the machine and the masks. */
static struct bm_id hash_rank(struct bm_id id, const struct bm_report *report, int rank)
{
    const struct bm_report_rank *uses = &report->ranks[rank];
    const int64_t facts[] = {(intptr_t) bm_map_row(report->map, rank), uses->threads, uses->granted,
                             uses->nic, uses->gpu_count};
    id = bm_hash(id, facts, sizeof facts);
    for (int i = 0; i < uses->gpu_count; i++)
        id = bm_hash(id, &uses->gpus[i].device, sizeof uses->gpus[i].device);
    if (report->stated_rows)
        id = bm_hash(id, report->stated_rows[rank].index, sizeof report->stated_rows[rank].index);
    return id;
}

static int compare_likeness(const void *a, const void *b)
{
    const struct likeness *first = a;
    const struct likeness *second = b;
    int order = bm_id_compare(first->id, second->id);
    return order ? order : first->node - second->node;
}

static int compare_folds(const void *a, const void *b)
{
    return ((const struct bm_fold *) a)->nodes[0] - ((const struct bm_fold *) b)->nodes[0];
}

static bindmap_status_t fold_nodes(struct bm_report *report)
{
    size_t count = (size_t) bindmap_node_count(report->map);
    struct likeness *order = calloc(count, sizeof *order);
    struct bm_fold *folds = calloc(count, sizeof *folds + sizeof(int));
    if (!order || !folds) {
        free(order);
        free(folds);
        return bm_fail_memory();
    }
    for (int node = 0; node < (int) count; node++) {
        order[node].node = node;
        for (int local = 0, size = bindmap_node_size(report->map, node); local < size; local++)
            order[node].id =
                hash_rank(order[node].id, report, bm_map_node_rank(report->map, node, local));
    }
    qsort(order, count, sizeof *order, compare_likeness);

    int *nodes = (int *) (folds + count);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = order[i].node;
        if (i == 0 || !bm_id_equal(order[i].id, order[i - 1].id))
            folds[report->fold_count++].nodes = &nodes[i];
        folds[report->fold_count - 1].node_count++;
    }
    qsort(folds, (size_t) report->fold_count, sizeof *folds, compare_folds);
    report->folds = folds;
    free(order);
    return BINDMAP_OK;
}

bindmap_status_t bm_report_finish(struct bm_report *report)
{
    bindmap_status_t status = fold_nodes(report);
    return status == BINDMAP_OK ? bm_audit(report) : status;
}

void bm_report_free(struct bm_report *report)
{
    if (!report)
        return;
    for (int rank = 0; rank < bm_map_size(report->map); rank++) {
        free(report->ranks[rank].gpus);
        free(report->ranks[rank].places);
    }
    for (int id = 0; id < BM_FINDING_IDS; id++)
        free(report->findings.of[id].ranks);
    free(report->ranks);
    free(report->stated_rows);
    free(report->folds);
    free(report);
}
