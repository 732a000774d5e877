/* A finding is one fault of a placement, with the ranks that it affects, a message and a fix. */
#ifndef BM_AUDIT_FINDING_H
#define BM_AUDIT_FINDING_H

#include <stdbool.h>

#include "bindmap.h"

/* In the order in which they are printed, which has the errors first. */
enum bm_finding_id {
    BM_FINDING_DEADLOCK,
    BM_FINDING_OVERLAP,
    BM_FINDING_TOO_MANY_THREADS,
    BM_FINDING_STACKED_THREADS,
    BM_FINDING_LAUNCHER_MISMATCH,
    BM_FINDING_OTHER_JOB,
    BM_FINDING_UNBOUND,
    BM_FINDING_SHARED_CORE,
    BM_FINDING_SPANS_NUMA,
    BM_FINDING_IMBALANCE,
    BM_FINDING_IDLE_CORES,
    BM_FINDING_MIXED_CPU_KINDS,
    BM_FINDING_FAR_GPU,
    BM_FINDING_REMOTE_MEMORY,
    BM_FINDING_IDLE_GPUS,
    BM_FINDING_UNEVEN_RANKS,
    BM_FINDING_STALLED,
    BM_FINDING_CPU_CONTENTION,
    BM_FINDING_UNEVEN_WORK,
    BM_FINDING_IDS
};

/* The launcher whose command line a fix is written for. */
enum bm_syntax {
    BM_SYNTAX_NONE,
    BM_SYNTAX_HYDRA,
    BM_SYNTAX_INTELMPI,
    BM_SYNTAX_OPENMPI,
    BM_SYNTAX_SLURM,
    BM_SYNTAX_FLUX,
    BM_SYNTAX_PALS,
    BM_SYNTAX_TORCHRUN,
    BM_SYNTAXES
};

struct bm_syntax_row {
    const char *name;     /* as in the table of launchers */
    const char *command;  /* the start of a launch line, up to the program */
    const char *per_node; /* the start of a launch line, up to the number of ranks per node */
    const char *unbound;  /* the command that leaves ranks unbound */
    bool takes_plan;      /* `bindmap plan --emit` can write options for it */
};

extern const struct bm_syntax_row bm_syntaxes[BM_SYNTAXES];

#define BM_SENTENCE_SIZE 320

struct bm_finding {
    bool is_error;
    int node_count; /* how many nodes have the fault; the message describes the first */
    int rank_count;
    int *ranks; /* ascending */
    char message[BM_SENTENCE_SIZE];
    char fix[BM_SENTENCE_SIZE];
};

struct bm_findings {
    int count;
    int error_count;
    struct bm_finding of[BM_FINDING_IDS]; /* by id; one without ranks was not found */
};

/* The finding with id, or NULL. */
static inline const struct bm_finding *bm_finding(const struct bm_findings *findings, int id)
{
    return findings->of[id].rank_count ? &findings->of[id] : NULL;
}

static inline const char *bm_finding_severity(const struct bm_finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

bool bm_finding_has_rank(const struct bm_finding *finding, int rank);

/* Put the ranks in order, without repeats. */
void bm_finding_sort(struct bm_finding *finding);

const char *bm_finding_name(int id);
const char *bm_syntax_name(enum bm_syntax syntax);

/* Return the syntax of the launcher called name, or BM_SYNTAX_NONE for an unknown name or NULL. */
enum bm_syntax bm_syntax_parse(const char *name);

#endif
