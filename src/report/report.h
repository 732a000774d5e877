/* A report is a placement with its findings, as it is printed and saved.
 *
 * Make one with bm_report_new, set its ranks in any order, then finish it. */
#ifndef BM_REPORT_REPORT_H
#define BM_REPORT_REPORT_H

#include <stdio.h>

#include "audit/audit.h"
#include "place/node.h"
#include "report/profile.h"

#define BM_REPORT_FORMAT 1

struct bm_report {
    struct bm_placement placement;
    bool is_plan;
    bool is_pretend;
    struct bm_profile *profile; /* or NULL; it is freed with the report */
};

/* Start a report on map, which must outlive it. launcher is a name as in struct bm_launcher. */
bindmap_status_t bm_report_new(const bindmap_t *map, const char *launcher,
                               struct bm_report **report);

/* Copy *uses, with its GPUs and texts. */
bindmap_status_t bm_report_set(struct bm_report *report, int rank,
                               const struct bm_rank_resources *resources);

/* What the uses of one rank point to, until they are copied. */
struct bm_resource_storage {
    struct bm_gpu_use gpus[BM_MAX_GPUS];
    char memory[BM_MEMORY_TEXT_SIZE];
    char mig[64];
};

/* Describe a rank of this process's node, which has devices out of view and this process's OpenMP
 * variables and memory policy. granted_gpus is as in struct bm_launcher. */
struct bm_rank_resources bm_report_describe(const bindmap_t *map,
                                            const struct bm_rank_devices *devices,
                                            const struct bm_gpu_view *view, int granted_gpus,
                                            struct bm_resource_storage *storage);

/* Set every rank of a map of one node, as if each had this process's environment. */
bindmap_status_t bm_report_assign(struct bm_report *report, int threads, int granted_gpus);

/* The finished report of a plan, which must outlive it. Free *report also after a failure. */
bindmap_status_t bm_report_plan(const struct bm_node_plan *plan, const char *launcher,
                                struct bm_report **report);

/* Fold alike nodes and work out the findings. */
bindmap_status_t bm_report_finish(struct bm_report *report);

/* NULL is fine. */
void bm_report_free(struct bm_report *report);

/* Write a finished report as JSON. This needs no JSON library, so it can run in a user's program.
 */
bindmap_status_t bm_report_write(FILE *out, const struct bm_report *report);

/* Likewise to a file, whole or not at all. */
bindmap_status_t bm_report_save(const char *path, const struct bm_report *report);

#endif
