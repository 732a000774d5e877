/* Improves an order for a profile whose traffic includes groups.
 *
 * A small group becomes an edge between each two of its ranks, and so part of the graph that
 * src/order works on. Large groups would have too many edges. They stay out of the graph, and their
 * bytes are added to every cost that is compared or printed. */
#ifndef BM_CLI_GROUP_IMPROVE_H
#define BM_CLI_GROUP_IMPROVE_H

#include "order/improve.h"
#include "report/profile.h"

/* Add the small groups to traffic. Fails with BINDMAP_ERR_INPUT if there are too many bytes. */
bindmap_status_t cli_add_small_groups(const struct bm_profile *profile, struct bm_traffic *traffic);

/* The search of the graph, such as bm_improve_nodes. */
typedef bindmap_status_t cli_node_search(struct bm_order *order,
                                         struct bm_improvement *improvement);

/* As search, but count the large groups, and also try an order that packs the groups.
 * improvement->graph must include the small groups. profile can be NULL. */
bindmap_status_t cli_improve_nodes(const struct bm_profile *profile, cli_node_search *search,
                                   struct bm_order *order, struct bm_improvement *improvement);

/* bm_improve_nodes and then bm_improve_local_ranks, with the groups counted in that way. */
bindmap_status_t cli_improve_order(const struct bm_profile *profile, struct bm_order *order,
                                   struct bm_improvement *improvement);

#endif
