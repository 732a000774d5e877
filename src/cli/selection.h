/* What explain, bench and tune share: a job, and the rules that choose its algorithms. */
#ifndef BM_CLI_SELECTION_H
#define BM_CLI_SELECTION_H

#include <stdio.h>

#include "cli/job.h"
#include "coll/select/select.h"

struct cli_selection {
    struct cli_source source;
    const char *names; /* the text of --collective */

    struct cli_job job;
    bool is_wanted[BM_COLLECTIVES];
    struct bm_comm_traits traits;
    struct bm_rules rules; /* from BINDMAP_RULES; loaded only on rank 0 */
};

/* Entries for an array of struct cli_option; selection is a struct cli_selection. */
#define CLI_SELECTION_OPTIONS(selection)                                                           \
    {"collective", "LIST", "only these, like bcast,allreduce", .text = &(selection).names},        \
        CLI_TOPOLOGY_OPTION((selection).source), CLI_CPUS_OPTION((selection).source)

/* Open the job, and fill in the other fields from source and names. All ranks call it and get the
 * same exit code; a failure has been printed. Call cli_selection_close afterwards in either
 * case. */
int cli_selection_open(struct cli_selection *selection);
int cli_selection_close(struct cli_selection *selection, int code);

/* Print one line with the job's shape, as a rules file states it: nodes, ranks, levels, crowded. */
void cli_selection_print_job(FILE *out, const struct cli_selection *selection);

/* A size in the largest unit that divides it exactly, such as "64 KiB" or "65537 B". */
struct cli_size_text {
    char text[32];
};
struct cli_size_text cli_size_text(uint64_t bytes);

#endif
