/* A saved report as it was read, before its parts are checked against one another. */
#ifndef BM_CLI_READ_DOCUMENT_H
#define BM_CLI_READ_DOCUMENT_H

#include "cli/read/profile.h"
#include "report/report.h"

#define CLI_MAX_RANKS (1 << 21)
#define CLI_MAX_NODES (1 << 17)
#define CLI_MAX_MACHINE_CPUS (1 << 21) /* of all machines together */
#define CLI_MAX_MASK_WORDS (1 << 24)   /* of all ranks together */

struct cli_saved_node {
    int id;
    int machine; /* an index in the document's machines; -1 if not given */
    /* How many CPUs a scheduler gave the job on this node, and how many GPUs the job can have
     * there. 0 means not known for the CPUs, and all for the GPUs. */
    int granted, usable_gpus;
    char *usable_cpus; /* a list of the job's CPUs on this node; NULL if it has all allowed ones */
    char *name;
};

struct cli_saved_rank {
    int rank;
    int node;
    hwloc_bitmap_t mask; /* this and launcher_mask point into the document's masks */
    hwloc_bitmap_t launcher_mask;
    struct bm_rank_resources resources; /* its GPUs and NIC index the document's devices */
    int32_t index[BM_LEVELS];           /* the rank's row, as the report states it */
    struct bm_profile_rank profile;
};

struct cli_document {
    bool has_format; /* the "format" key, with the version number, has been read */
    bool is_pretend; /* the machine or the masks were described by the user, and are not real */
    bool is_plan;    /* it shows a planned placement, and not that of a running job */
    bool is_profile; /* it has the measurements of --profile too */
    enum bm_syntax launcher;
    struct bm_findings findings;

    int machine_count, node_count, rank_count, mask_count, device_count;
    bindmap_machine_t **machines;
    struct cli_saved_node *nodes;
    struct cli_saved_rank *ranks;
    struct bm_profile *profile;               /* all of the profile but its ranks */
    hwloc_bitmap_t *masks;                    /* one for each distinct CPU list */
    struct bm_device devices[BM_MAX_DEVICES]; /* the GPUs and NICs of the ranks, each once */

    json_t *mask_positions; /* maps a CPU list to its index in masks */
    long mask_words;        /* running totals, to enforce the limits above */
    long machine_cpus;
};

/* Read a report from in. The caller zeroes document first, and releases it also after a failure. */
bindmap_status_t cli_document_read(FILE *in, struct cli_document *document);
void cli_document_release(struct cli_document *document);

/* Rebuild one of the report's "machines". Free it with free(). */
bindmap_status_t cli_machine_read(const json_t *object, bindmap_machine_t **machine);

/* Return the index of device in devices, or -1. Devices match by type, PCI address and part, and
 * NICs also by name. */
int cli_find_device(const struct bm_device *devices, int count, const struct bm_device *device);

#endif
