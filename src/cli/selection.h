/* What explain, bench and tune share: a job, and the table that chooses its algorithms. */
#ifndef BM_CLI_SELECTION_H
#define BM_CLI_SELECTION_H

#include <stdio.h>

#include "cli/job.h"
#include "coll/select/select.h"

struct cli_selection {
    struct cli_source source;
    const char *names; /* of --collective */

    struct cli_job job;
    bool is_wanted[BM_COLLECTIVES];
    struct bm_comm_traits traits;
    struct bm_rules rules; /* BINDMAP_RULES, on rank 0 alone */
};

/* Rows for a list of options; selection is a struct cli_selection. */
#define CLI_SELECTION_OPTIONS(selection)                                                           \
    {"collective", "LIST", "only these, like bcast,allreduce", .text = &(selection).names},        \
        CLI_TOPOLOGY_OPTION((selection).source), CLI_CPUS_OPTION((selection).source)

/* Fill in the rest from the options. All ranks call it and get the same exit code; a failure has
 * been printed. Call cli_selection_close afterwards in either case. */
int cli_selection_open(struct cli_selection *selection);
int cli_selection_close(struct cli_selection *selection, int code);

/* One line on the job's shape, in the terms of the rules file. */
void cli_selection_print_job(FILE *out, const struct cli_selection *selection);

/* "64 KiB" if that is exact, else "65537 B". */
struct cli_size_text {
    char text[32];
};
struct cli_size_text cli_size_text(uint64_t bytes);

#endif
