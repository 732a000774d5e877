/* Finds the ranks and the nodes of a profile that behave alike, so that `bindmap top` can show each
 * kind once. */
#ifndef BM_CLI_TOP_FOLD_H
#define BM_CLI_TOP_FOLD_H

#include "report/report.h"

struct cli_folded_rank {
    int block; /* the lowest of the nodes that are alike with the rank's node */
    int row;   /* the lowest of the alike ranks on those nodes */
    int rank;
};

/* Return an entry for each rank, sorted by block, row and rank, or NULL if memory ran out. With all
 * set, each node is a block and each rank a row. The caller frees the array. */
struct cli_folded_rank *cli_fold_ranks(const struct bm_report *report, bool all);

/* The figures of a rank that are shown. They are the latest ones of an unfinished job, and the
 * totals of a finished one. */
struct cli_rank_figures {
    double cpu_use;   /* in CPUs */
    double bytes;     /* of memory */
    double mpi_share; /* of the run so far */
    double queued_share;
};

struct cli_rank_figures cli_rank_figures(const struct bm_report *report, int rank);

#endif
