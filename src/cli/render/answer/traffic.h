/* Adds up a profile's traffic by how far it travels, and finds what another order would save. */
#ifndef BM_CLI_RENDER_ANSWER_TRAFFIC_H
#define BM_CLI_RENDER_ANSWER_TRAFFIC_H

#include "report/report.h"
#include "util/error.h"

/* How far a message travels, nearest first. The first three values are the levels of
 * bm_order_levels in reverse order. */
enum cli_distance {
    CLI_IN_L3,
    CLI_IN_NUMA,
    CLI_IN_PACKAGE,
    CLI_IN_NODE,
    CLI_BETWEEN_NODES,
    CLI_TO_SELF,
    CLI_UNLISTED,
    CLI_DISTANCES
};

struct cli_traffic_totals {
    double bytes[CLI_DISTANCES], messages[CLI_DISTANCES];
    double all_bytes, group_bytes; /* the second is part of the first */
    double saved_bytes;            /* that a better order would keep off the network */
    /* The result of the search for that order, as from cli_profile_improve, and its error. */
    bindmap_status_t search_status;
    char search_error[BM_ERROR_SIZE];
};

bindmap_status_t cli_traffic_totals(const struct bm_report *report,
                                    struct cli_traffic_totals *totals);

#endif
