/* Fills the nodes with one group after another.
 *
 * The traffic that a group keeps on a node grows with the square of its ranks there. So a node does
 * best with ranks of a single group, and not with a square tile as for a grid of neighbours. Groups
 * such as the rows and the columns of a matrix cross one another. The heaviest groups that have no
 * rank in common therefore form a first layer, and the heaviest of the rest a second. The ranks are
 * sorted by their groups in these layers, and dealt to the nodes in that order. */
#include "cli/group/pack.h"

#include <limits.h>
#include <stdlib.h>

#include "util/error.h"

#define LAYERS 2
#define NO_GROUP INT_MAX

struct member {
    int group[LAYERS]; /* a group is named by its lowest rank */
    int node, rank;    /* its present node */
};

struct weighed_group {
    const struct bm_profile_group *group;
    double gain; /* the bytes of one rank that stay on its node if the group is packed */
};

static int compare_gains(const void *a, const void *b)
{
    const struct weighed_group *first = a, *second = b;
    int order = (first->gain < second->gain) - (first->gain > second->gain);
    return order ? order : (first->group > second->group) - (first->group < second->group);
}

static int compare_members(const void *a, const void *b)
{
    const struct member *first = a, *second = b;
    for (int layer = 0; layer < LAYERS; layer++)
        if (first->group[layer] != second->group[layer])
            return first->group[layer] - second->group[layer];
    return first->node != second->node ? first->node - second->node : first->rank - second->rank;
}

/* Put group into the first layer in which none of its ranks has a group, if there is one. */
static void add_to_a_layer(const struct bm_profile_group *group, struct member *members)
{
    for (int layer = 0; layer < LAYERS; layer++) {
        int free_ranks = 0;
        for (int i = 0; i < group->rank_count; i++)
            free_ranks += members[group->ranks[i]].group[layer] == NO_GROUP;
        if (free_ranks < group->rank_count)
            continue;
        for (int i = 0; i < group->rank_count; i++)
            members[group->ranks[i]].group[layer] = group->ranks[0];
        return;
    }
}

static void sort_members(const struct bm_profile *profile, const struct bm_order *order,
                         struct weighed_group *groups, struct member *members)
{
    for (int i = 0; i < profile->group_count; i++) {
        double size = profile->groups[i].rank_count;
        double together = size < order->sizes[0] ? size : order->sizes[0];
        double pair_bytes = (double) profile->groups[i].bytes / size / (size - 1);
        groups[i] = (struct weighed_group){&profile->groups[i], pair_bytes * (together - 1)};
    }
    qsort(groups, (size_t) profile->group_count, sizeof *groups, compare_gains);
    for (int rank = 0; rank < order->rank_count; rank++)
        members[rank] = (struct member){{NO_GROUP, NO_GROUP}, order->node[rank], rank};
    for (int i = 0; i < profile->group_count; i++)
        add_to_a_layer(groups[i].group, members);
    qsort(members, (size_t) order->rank_count, sizeof *members, compare_members);
}

bindmap_status_t cli_pack_groups(const struct bm_profile *profile, const struct bm_order *order,
                                 int *node_of)
{
    struct weighed_group *groups = calloc((size_t) profile->group_count + 1, sizeof *groups);
    struct member *members = calloc((size_t) order->rank_count, sizeof *members);
    bool has_memory = groups && members;
    if (has_memory) {
        sort_members(profile, order, groups, members);
        for (int node = 0; node < order->node_count; node++)
            for (int local = 0; local < order->sizes[node]; local++)
                node_of[members[order->first[node] + local].rank] = node;
    }
    free(groups);
    free(members);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}
