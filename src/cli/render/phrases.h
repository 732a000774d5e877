/* The phrases, marks and terminal styles that the table, the findings and the picture share. */
#ifndef BM_CLI_RENDER_PHRASES_H
#define BM_CLI_RENDER_PHRASES_H

#include "audit/node_usage.h"
#include "report/report.h"

/* A short text. It can hold untrusted input, such as host names from a file, so print it with
 * cli_print_text or cli_put_text, which make it safe. */
struct cli_phrase {
    char text[1024];
};

/* Append to phrase as printf would. Text that does not fit is dropped. */
void cli_append(struct cli_phrase *phrase, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "8 ranks on 2 nodes (pretend)" */
struct cli_phrase cli_job_phrase(const struct bm_report *report);

/* "node0", or "node0 and 999 alike nodes (node1 ... node999)" */
struct cli_phrase cli_alike_phrase(const struct bm_placement *job,
                                   const struct bm_alike_nodes *alike);

/* "2 packages, 8 NUMA nodes, 128 cores, 256 CPUs" */
struct cli_phrase cli_machine_phrase(const struct bm_node_usage *usage);

/* "ranks 0-3 on node0 and 2 other nodes" */
struct cli_phrase cli_affected_phrase(const struct bm_report *report,
                                      const struct bm_finding *finding);

/* "no findings", or "1 error (overlap) and 1 warning (unbound)" */
struct cli_phrase cli_summary_phrase(const struct bm_findings *findings);

/* "512 B" or "1.5 MiB" */
struct cli_phrase cli_bytes_phrase(double bytes);

/* "3.1 s", "12 min" or "26 h 5 min" */
struct cli_phrase cli_seconds_phrase(double seconds);

/* Whether a path can stand unquoted in a launch line, and in a launcher's own syntax. */
bool cli_is_plain_path(const char *path);

/* A NIC without a driver has only its address. */
static inline const char *cli_nic_name(const struct bm_device *nic)
{
    return nic->name[0] ? nic->name : nic->pci;
}

/* The severity with which something is highlighted. */
enum cli_mark {
    CLI_MARK_NONE,
    CLI_MARK_WARNING,
    CLI_MARK_ERROR
};

/* Return the severity of the worst finding that names rank. Idle cores and uneven numbers of ranks
 * are not the fault of any one rank, so they do not count. */
enum cli_mark cli_rank_mark(const struct bm_placement *job, int rank);

/* Call visit once for each set of alike nodes, with the usage of its first node, or with all set,
 * once for each node. Stops at the first failure. */
typedef bindmap_status_t cli_visitor(const struct bm_node_usage *usage,
                                     const struct bm_alike_nodes *alike, void *context);
bindmap_status_t cli_visit_nodes(const struct bm_report *report, bool all, cli_visitor *visit,
                                 void *context);

/* Whether a character shows as itself, and does not steer a terminal or the direction of text. */
bool cli_is_plain(uint32_t code);

/* Print UTF-8 text with '?' for each character that is not plain. */
void cli_print_text(FILE *out, const char *text);

/* Return sequence, a terminal escape such as CLI_BOLD, if out is a terminal that wants colour.
 * Otherwise return "". */
const char *cli_style(FILE *out, const char *sequence);

#define CLI_BOLD "\033[1m"
#define CLI_DIM "\033[2m"
#define CLI_RESET "\033[0m"

/* As cli_style, with red for an error, yellow for a warning and green for no mark. */
const char *cli_mark_style(FILE *out, enum cli_mark mark);

/* Print a line of subject, the summary of findings in colour, and end. */
void cli_print_summary(FILE *out, const char *subject, const struct bm_findings *findings,
                       const char *end);

#endif
