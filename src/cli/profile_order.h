/* Takes from a profile what `bindmap order` needs: its traffic, and the order that the job ran
 * in. */
#ifndef BM_CLI_PROFILE_ORDER_H
#define BM_CLI_PROFILE_ORDER_H

#include "order/improve.h"
#include "report/report.h"

/* Add the profile's point-to-point bytes to traffic, and those of its small groups (see
 * group/improve.h). Fails with BINDMAP_ERR_INPUT if the report is not a profile. */
bindmap_status_t cli_profile_traffic(const struct bm_report *report, struct bm_traffic *traffic);

/* Make an order that puts each rank on the node that it ran on. The order has no machines yet, so
 * the local ranks of a node are interchangeable. Free the order also after a failure. */
bindmap_status_t cli_profile_nodes(const struct bm_report *report, struct bm_order *order);

/* Give each rank the local rank whose planned CPUs best match where it ran in the profile. Call
 * this after bm_order_set_machine; nodes without a machine are left alone. */
bindmap_status_t cli_profile_local_ranks(const struct bm_report *report, struct bm_order *order);

/* Work out what another assignment of the ranks to the profile's nodes would gain.
 * improvement->graph is NULL afterwards. Fails with BINDMAP_ERR_NO_FIT if the search would take
 * more than a few seconds. */
bindmap_status_t cli_profile_improve(const struct bm_report *report,
                                     struct bm_improvement *improvement);

#endif
