/* A report is a map, what each rank uses besides its CPUs, and the findings about the two.
 *
 * Make one with bm_report_new, set its ranks in any order, then finish it. */
#ifndef BM_REPORT_REPORT_H
#define BM_REPORT_REPORT_H

#include <stdio.h>

#include "audit/finding.h"
#include "place/assign.h"
#include "place/places.h"

#define BM_REPORT_FORMAT 1

struct bm_report_gpu {
    int32_t device; /* a position among the devices of the rank's machine */
    int32_t number; /* the one that the rank's runtime uses, or -1 */
    char uuid[64];  /* empty if unknown */
};

struct bm_report_rank {
    int threads; /* 0 if not given */
    int granted; /* how many CPUs of the node a scheduler gave the job; 0 if not known */
    int nic;     /* a position among the devices, or -1 */
    int gpu_count;
    struct bm_report_gpu *gpus;
    char *places; /* a plan's OMP_PLACES, or NULL */
};

/* Nodes that look the same in every way but their names and rank numbers. */
struct bm_fold {
    int node_count;
    int *nodes; /* ascending */
};

struct bm_report {
    const bindmap_t *map;
    enum bm_syntax launcher;
    bool is_plan;
    bool is_pretend;
    struct bm_report_rank *ranks;
    /* Only for a document without machines: its cells, by rank. The map then has bare CPUs. */
    struct bm_row *stated_rows;
    struct bm_findings findings;
    int fold_count;
    struct bm_fold *folds; /* in order of their first node */
};

/* Start a report on map, which must outlive it. launcher is a name as in struct bm_launcher. */
bindmap_status_t bm_report_new(const bindmap_t *map, const char *launcher,
                               struct bm_report **report);

/* Copy *uses, with its GPUs and places. */
bindmap_status_t bm_report_set(struct bm_report *report, int rank,
                               const struct bm_report_rank *uses);

/* Describe what one rank was given. gpus has room for its GPUs; view and labels can be NULL. */
struct bm_report_rank bm_report_describe(const struct bm_rank_devices *devices,
                                         const struct bm_gpu_view *view,
                                         const struct bm_device_label *labels,
                                         struct bm_report_gpu *gpus);

/* The threads that OMP_NUM_THREADS asks for, or 0. */
int bm_report_default_threads(void);

/* Set every rank of a map of one node, with GPUs as this process's environment shows them. */
bindmap_status_t bm_report_assign(struct bm_report *report, int threads);

/* Fold alike nodes and work out the findings. */
bindmap_status_t bm_report_finish(struct bm_report *report);

/* NULL is fine. */
void bm_report_free(struct bm_report *report);

static inline const struct bm_row *bm_report_row(const struct bm_report *report, int rank)
{
    return report->stated_rows ? &report->stated_rows[rank] : bm_map_row(report->map, rank);
}

/* A rank's GPU or NIC. */
static inline const struct bm_device *bm_report_device(const struct bm_report *report, int rank,
                                                       int device)
{
    return &bm_machine_devices(
        bindmap_machine(report->map, bindmap_node(report->map, rank)))[device];
}

/* Write a finished report as JSON. This needs no JSON library, so it can run in a user's program.
 */
bindmap_status_t bm_report_write(FILE *out, const struct bm_report *report);

/* Likewise to a file, whole or not at all. */
bindmap_status_t bm_report_save(const char *path, const struct bm_report *report);

#endif
