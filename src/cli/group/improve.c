/* Chooses among the present order, the one that the graph's search finds, and the one that packs
 * the groups, by their exact bytes between nodes. */
#include "cli/group/improve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/group/pack.h"
#include "cli/group/pairs.h"
#include "util/error.h"

/* The pairs that groups may add to the graph, which Scotch partitions in about a second. */
#define MOST_PAIRS (1 << 18)

/* A group of more ranks than this has more than MOST_PAIRS by itself. */
#define LARGEST_SMALL_GROUP 724

static int64_t pairs_of(const struct bm_profile_group *group)
{
    return (int64_t) group->rank_count * (group->rank_count - 1) / 2;
}

/* Return the size from which a group is large. The smaller groups have at most MOST_PAIRS. */
static int least_large_size(const struct bm_profile *profile)
{
    int64_t by_size[LARGEST_SMALL_GROUP + 1] = {0}, pairs = 0;
    for (int i = 0; i < profile->group_count; i++)
        if (profile->groups[i].rank_count <= LARGEST_SMALL_GROUP)
            by_size[profile->groups[i].rank_count] += pairs_of(&profile->groups[i]);
    int size = 0;
    while (size <= LARGEST_SMALL_GROUP && (pairs += by_size[size]) <= MOST_PAIRS)
        size++;
    return size;
}

/* The first pairs get one byte more than the others, so that no byte is lost. */
static bindmap_status_t add_group(const struct bm_profile_group *group, struct bm_traffic *traffic)
{
    uint64_t pairs = (uint64_t) pairs_of(group), added = 0;
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < group->rank_count; i++)
        for (int j = i + 1; j < group->rank_count && status == BINDMAP_OK; j++)
            status = bm_traffic_add(traffic, group->ranks[i], group->ranks[j],
                                    group->bytes / pairs + (added++ < group->bytes % pairs));
    return status;
}

bindmap_status_t cli_add_small_groups(const struct bm_profile *profile, struct bm_traffic *traffic)
{
    int large = least_large_size(profile);
    double bytes = (double) traffic->bytes;
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < profile->group_count && status == BINDMAP_OK; i++) {
        if ((bytes += (double) profile->groups[i].bytes) > (double) BM_MAX_TRAFFIC_BYTES)
            return bm_fail(BINDMAP_ERR_INPUT, "the bytes add up to more than the limit of 1 EiB");
        if (profile->groups[i].rank_count < large)
            status = add_group(&profile->groups[i], traffic);
    }
    return status;
}

/* ---- The cost of an order ---- */

struct group_cost {
    double nodes, levels[BM_ORDER_LEVELS];
};

static void add_cost(const struct cli_site_traffic *traffic, void *context)
{
    struct group_cost *cost = context;
    if (!traffic->from)
        cost->nodes += traffic->bytes;
    for (int i = 0; traffic->from && i < BM_ORDER_LEVELS; i++)
        if (traffic->from->index[i] != traffic->to->index[i])
            cost->levels[i] += traffic->bytes;
}

/* As bm_order_cost, with the large groups. */
static bindmap_status_t find_cost(const struct bm_profile *profile, const struct bm_order *order,
                                  const struct bm_graph *graph, struct bm_order_cost *cost)
{
    struct cli_site *sites = calloc((size_t) order->rank_count, sizeof *sites);
    if (!sites)
        return bm_fail_memory();
    for (int rank = 0; rank < order->rank_count; rank++) {
        const struct bm_local_ranks *local_ranks = order->local_ranks[order->node[rank]];
        sites[rank].node = order->node[rank];
        if (local_ranks)
            memcpy(sites[rank].index, local_ranks->index[order->local[rank]], sizeof sites->index);
    }
    struct group_cost large = {0};
    bindmap_status_t status =
        cli_visit_group_traffic(profile, least_large_size(profile), sites, add_cost, &large);
    free(sites);
    *cost = bm_order_cost(order, graph);
    cost->nodes += llround(large.nodes);
    for (int i = 0; i < BM_ORDER_LEVELS; i++)
        cost->levels[i] += llround(large.levels[i]);
    return status;
}

/* ---- The choice ---- */

/* Copy the nodes and the local ranks between two orders whose nodes have the same sizes. */
static void copy_places(struct bm_order *to, const struct bm_order *from)
{
    size_t size = (size_t) from->rank_count * sizeof(int);
    memcpy(to->node, from->node, size);
    memcpy(to->local, from->local, size);
    memcpy(to->ranks, from->ranks, size);
}

/* Replace order with candidate if that is better than the best so far, and enough so to be worth a
 * change. */
static bindmap_status_t keep_if_better(const struct bm_profile *profile,
                                       const struct bm_order *candidate, struct bm_order *order,
                                       struct bm_improvement *improvement)
{
    struct bm_order_cost cost;
    bindmap_status_t status = find_cost(profile, candidate, improvement->graph, &cost);
    if (status == BINDMAP_OK && cost.nodes < improvement->after.nodes &&
        (double) cost.nodes < (double) improvement->before.nodes * (1 - BM_LEAST_GAIN)) {
        copy_places(order, candidate);
        improvement->after = cost;
        improvement->changes_nodes = true;
    }
    return status;
}

static bindmap_status_t try_candidates(const struct bm_profile *profile, cli_node_search *search,
                                       struct bm_order *candidate, struct bm_order *order,
                                       struct bm_improvement *improvement)
{
    /* A search can fail for want of Scotch. If packing gains, that is still an answer. */
    copy_places(candidate, order);
    bindmap_status_t searched = search(candidate, improvement);
    bindmap_status_t status = find_cost(profile, order, improvement->graph, &improvement->before);
    improvement->after = improvement->before;
    improvement->changes_nodes = false;
    if (status == BINDMAP_OK && searched == BINDMAP_OK)
        status = keep_if_better(profile, candidate, order, improvement);
    if (status == BINDMAP_OK)
        status = cli_pack_groups(profile, order, candidate->node);
    if (status != BINDMAP_OK)
        return status;
    bm_order_number_local_ranks(candidate);
    status = keep_if_better(profile, candidate, order, improvement);
    return status != BINDMAP_OK || improvement->changes_nodes ? status : searched;
}

bindmap_status_t cli_improve_nodes(const struct bm_profile *profile, cli_node_search *search,
                                   struct bm_order *order, struct bm_improvement *improvement)
{
    if (!profile || !profile->group_count)
        return search(order, improvement);
    struct bm_order candidate;
    bindmap_status_t status = bm_order_make(order->node_count, order->sizes, &candidate);
    if (status == BINDMAP_OK) {
        memcpy(candidate.local_ranks, order->local_ranks,
               (size_t) order->node_count * sizeof *order->local_ranks);
        status = try_candidates(profile, search, &candidate, order, improvement);
    }
    bm_order_free(&candidate);
    return status;
}

bindmap_status_t cli_improve_order(const struct bm_profile *profile, struct bm_order *order,
                                   struct bm_improvement *improvement)
{
    bindmap_status_t status = cli_improve_nodes(profile, bm_improve_nodes, order, improvement);
    if (status == BINDMAP_OK)
        status = bm_improve_local_ranks(order, improvement);
    return status == BINDMAP_OK && profile && improvement->changes_local_ranks
               ? find_cost(profile, order, improvement->graph, &improvement->after)
               : status;
}
