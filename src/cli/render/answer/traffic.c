/* Counts each message at the innermost object that holds both of its ranks. */
#include "cli/render/answer/traffic.h"

#include "cli/group/pairs.h"
#include "cli/profile_order.h"

static enum cli_distance distance_of(const struct cli_site *from, const struct cli_site *to)
{
    if (!from || from->node != to->node)
        return CLI_BETWEEN_NODES;
    enum cli_distance distance = CLI_IN_L3;
    for (; distance < CLI_IN_NODE; distance++) {
        int index = from->index[CLI_IN_PACKAGE - distance];
        if (index >= 0 && index == to->index[CLI_IN_PACKAGE - distance])
            break;
    }
    return distance;
}

static void add(struct cli_traffic_totals *totals, enum cli_distance distance, double bytes,
                double messages)
{
    totals->bytes[distance] += bytes;
    totals->messages[distance] += messages;
    totals->all_bytes += bytes;
}

static void add_group_traffic(const struct cli_site_traffic *traffic, void *context)
{
    struct cli_traffic_totals *totals = context;
    add(totals, distance_of(traffic->from, traffic->to), traffic->bytes, traffic->messages);
    totals->group_bytes += traffic->bytes;
}

static void add_peers(struct cli_traffic_totals *totals, const struct bm_profile *profile,
                      const struct cli_site *sites)
{
    for (int rank = 0; rank < profile->rank_count; rank++) {
        const struct bm_profile_rank *sender = &profile->ranks[rank];
        for (int i = 0; i < sender->peer_count; i++) {
            const struct bm_profile_peer *peer = &sender->peers[i];
            add(totals,
                peer->to == rank ? CLI_TO_SELF : distance_of(&sites[rank], &sites[peer->to]),
                (double) peer->bytes, (double) peer->messages);
        }
        add(totals, CLI_UNLISTED, (double) sender->others.bytes, (double) sender->others.messages);
    }
}

static void search_order(const struct bm_report *report, struct cli_traffic_totals *totals)
{
    struct bm_improvement improvement;
    totals->search_status = cli_profile_improve(report, &improvement);
    if (totals->search_status != BINDMAP_OK)
        snprintf(totals->search_error, sizeof totals->search_error, "%s", bindmap_last_error());
    else if (improvement.changes_nodes)
        totals->saved_bytes = (double) (improvement.before.nodes - improvement.after.nodes);
}

bindmap_status_t cli_traffic_totals(const struct bm_report *report,
                                    struct cli_traffic_totals *totals)
{
    const struct bm_profile *profile = report->profile;
    *totals = (struct cli_traffic_totals){0};
    struct cli_site *sites = calloc((size_t) profile->rank_count, sizeof *sites);
    if (!sites)
        return bm_fail_memory();
    for (int rank = 0; rank < profile->rank_count; rank++) {
        sites[rank].node = bindmap_node(report->placement.map, rank);
        for (int i = 0; i < BM_ORDER_LEVELS; i++)
            sites[rank].index[i] =
                bm_placement_row(&report->placement, rank)->index[bm_order_levels[i]];
    }
    add_peers(totals, profile, sites);
    bindmap_status_t status = cli_visit_group_traffic(profile, 0, sites, add_group_traffic, totals);
    free(sites);
    if (status == BINDMAP_OK && totals->bytes[CLI_BETWEEN_NODES] > 0)
        search_order(report, totals);
    return status;
}
