/* Counts the pairs of a group's ranks by where they lie, without visiting each pair. A group's
 * traffic is spread evenly over its pairs, and a large group has millions of them. */
#ifndef BM_CLI_GROUP_PAIRS_H
#define BM_CLI_GROUP_PAIRS_H

#include "order/local_ranks.h"
#include "report/profile.h"

/* Where a rank lies: its node, and within that its object at each of bm_order_levels, or any other
 * numbers that the caller wants to tell ranks apart by. */
struct cli_site {
    int32_t node;
    int32_t index[BM_ORDER_LEVELS];
};

/* The traffic from all ranks of a group at one site to all at another, or at the same one. */
struct cli_site_traffic {
    const struct cli_site *from, *to; /* on one node; both are NULL for all traffic between nodes */
    double bytes, messages;
};

typedef void cli_traffic_visitor(const struct cli_site_traffic *traffic, void *context);

/* Call visit with the traffic of each group that has at least least_size ranks. sites has an entry
 * for each rank of the profile. */
bindmap_status_t cli_visit_group_traffic(const struct bm_profile *profile, int least_size,
                                         const struct cli_site *sites, cli_traffic_visitor *visit,
                                         void *context);

#endif
