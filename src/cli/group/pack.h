/* Chooses nodes for the ranks from a profile's groups alone. */
#ifndef BM_CLI_GROUP_PACK_H
#define BM_CLI_GROUP_PACK_H

#include "order/order.h"
#include "report/profile.h"

/* Write a node for each rank to node_of, so that the heaviest groups lie on as few nodes as they
 * can. The nodes have the sizes of those in order. */
bindmap_status_t cli_pack_groups(const struct bm_profile *profile, const struct bm_order *order,
                                 int *node_of);

#endif
