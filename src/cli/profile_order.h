/* A profile as `order` takes it: its traffic, and the order that the job ran in. */
#ifndef BM_CLI_PROFILE_ORDER_H
#define BM_CLI_PROFILE_ORDER_H

#include "order/improve.h"
#include "report/report.h"

/* Fails with BINDMAP_ERR_INPUT if the report is no profile. */
bindmap_status_t cli_profile_traffic(const struct bm_report *report, struct bm_traffic *traffic);

/* Put the ranks on the report's nodes, with all seats alike. Free the order also after a failure.
 */
bindmap_status_t cli_profile_nodes(const struct bm_report *report, struct bm_order *order);

/* Once the order has its machines: give each rank the seat that is most like where it ran. */
bindmap_status_t cli_profile_local_ranks(const struct bm_report *report, struct bm_order *order);

/* What another order of the ranks on the profile's nodes would gain. The graph is not kept. */
bindmap_status_t cli_profile_improve(const struct bm_report *report,
                                     struct bm_improvement *improvement);

#endif
