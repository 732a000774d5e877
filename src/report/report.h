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
    double longest_seconds;     /* of the profile's ranks; bm_report_finish sets it */
};

/* Start a report on map, which must outlive it. launcher is a name as in struct bm_launcher. */
bindmap_status_t bm_report_new(const bindmap_t *map, const char *launcher,
                               struct bm_report **report);

/* Set what rank uses to a copy of *resources, including its GPUs and texts. */
bindmap_status_t bm_report_set(struct bm_report *report, int rank,
                               const struct bm_rank_resources *resources);

/* Temporary storage that the resources of one rank point into, until bm_report_set copies them. */
struct bm_resource_storage {
    struct bm_gpu_use gpus[BM_MAX_GPUS];
    char memory[BM_MEMORY_TEXT_SIZE];
    char mig[64];
    char thread_variables[BM_THREAD_VARIABLES_SIZE];
    char claimed[1024];
};

/* Return the resources of a rank on this process's node. The rank has devices and sees the GPUs in
 * view; its OpenMP variables and memory policy are taken from this process. granted_gpus is as in
 * struct bm_launcher. The result points into storage and the environment. */
struct bm_rank_resources bm_report_describe(const bindmap_t *map,
                                            const struct bm_rank_devices *devices,
                                            const struct bm_gpu_view *view, int granted_gpus,
                                            struct bm_resource_storage *storage);

/* For a report on one node: assign the devices, and set the resources of every rank as if it had
 * this process's environment. */
bindmap_status_t bm_report_assign(struct bm_report *report, int threads, int granted_gpus);

/* Once all ranks are set, replace the number of each quota's cgroup by the lowest local rank under
 * that quota, as the audit expects. Nodes that are alike then have the same numbers. */
void bm_report_number_quotas(struct bm_report *report);

/* Make the finished report of plan, which must outlive it. Free *report also after a failure. */
bindmap_status_t bm_report_plan(const struct bm_node_plan *plan, const char *launcher,
                                struct bm_report **report);

/* Group the nodes that are alike, and work out the findings, also those of the profile if there is
 * one. Call it again after changing the report. */
bindmap_status_t bm_report_finish(struct bm_report *report);

/* report can be NULL. */
void bm_report_free(struct bm_report *report);

/* Write a finished report as JSON. This uses no JSON library, so it can run inside a user's
 * program. */
bindmap_status_t bm_report_write(FILE *out, const struct bm_report *report);

/* Write a finished report to the file at path, either completely or not at all. */
bindmap_status_t bm_report_save(const char *path, const struct bm_report *report);

#endif
