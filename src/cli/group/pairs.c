/* Sorts a group's ranks by site, and multiplies the numbers of ranks at each two sites of a
 * node. */
#include "cli/group/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

struct tally {
    struct cli_site site;
    int rank_count;
};

static int compare_tallies(const void *a, const void *b)
{
    const struct cli_site *first = &((const struct tally *) a)->site;
    const struct cli_site *second = &((const struct tally *) b)->site;
    return first->node != second->node ? first->node - second->node
                                       : memcmp(first->index, second->index, sizeof first->index);
}

/* Write a tally for each site that has ranks of group, sorted by node. Returns their number. */
static int count_ranks(const struct bm_profile_group *group, const struct cli_site *sites,
                       struct tally *tallies)
{
    for (int i = 0; i < group->rank_count; i++)
        tallies[i] = (struct tally){sites[group->ranks[i]], 1};
    qsort(tallies, (size_t) group->rank_count, sizeof *tallies, compare_tallies);
    int count = 1;
    for (int i = 1; i < group->rank_count; i++)
        if (compare_tallies(&tallies[count - 1], &tallies[i]) == 0)
            tallies[count - 1].rank_count++;
        else
            tallies[count++] = tallies[i];
    return count;
}

static double all_pairs(const struct bm_profile_group *group)
{
    return group->rank_count * (group->rank_count - 1.0);
}

static struct cli_site_traffic traffic_of(const struct bm_profile_group *group,
                                          const struct cli_site *from, const struct cli_site *to,
                                          double pairs)
{
    return (struct cli_site_traffic){from, to, (double) group->bytes * pairs / all_pairs(group),
                                     (double) group->messages * pairs / all_pairs(group)};
}

static void visit_group(const struct bm_profile_group *group, const struct tally *tallies,
                        int count, cli_traffic_visitor *visit, void *context)
{
    double pairs_left = all_pairs(group);
    const struct tally *node_start = tallies, *end = tallies + count;
    for (const struct tally *from = tallies; from < end; from++) {
        if (from->site.node != node_start->site.node)
            node_start = from;
        for (const struct tally *to = node_start; to < end && to->site.node == from->site.node;
             to++) {
            double pairs = (double) from->rank_count * (to->rank_count - (from == to));
            struct cli_site_traffic traffic = traffic_of(group, &from->site, &to->site, pairs);
            pairs_left -= pairs;
            visit(&traffic, context);
        }
    }
    struct cli_site_traffic between_nodes = traffic_of(group, NULL, NULL, pairs_left);
    visit(&between_nodes, context);
}

bindmap_status_t cli_visit_group_traffic(const struct bm_profile *profile, int least_size,
                                         const struct cli_site *sites, cli_traffic_visitor *visit,
                                         void *context)
{
    struct tally *tallies = calloc((size_t) profile->rank_count, sizeof *tallies);
    if (!tallies)
        return bm_fail_memory();
    for (int i = 0; i < profile->group_count; i++) {
        const struct bm_profile_group *group = &profile->groups[i];
        if (group->rank_count >= least_size)
            visit_group(group, tallies, count_ranks(group, sites, tallies), visit, context);
    }
    free(tallies);
    return BINDMAP_OK;
}
