/* Derives a communicator's routing, leaders and choices of algorithms from its map. */
#include "coll/network/members.h"

#include <stdlib.h>

#include "util/error.h"

/* Evaluate the rules for all sizes of one collective, and store the answers as ranges in plan. */
static bindmap_status_t fill_plan(struct bm_size_range *plan, const struct bm_rules *rules,
                                  enum bm_collective collective,
                                  const struct bm_comm_traits *traits)
{
    int count = 0;
    uint64_t last = 0;
    for (uint64_t bytes = 0; last < UINT64_MAX; bytes = last + 1) {
        const struct bm_rule *rule = bm_select(rules, collective, bytes, traits, &last);
        if (count == 0 || plan[count - 1].algorithm != rule->algorithm)
            count++;
        if (count > BM_MAX_SIZE_RANGES)
            return bm_fail(BINDMAP_ERR_INPUT,
                           "BINDMAP_RULES changes the algorithm of %s at more than %d sizes; "
                           "merge some of its rules",
                           bm_collective_name(collective), BM_MAX_SIZE_RANGES - 1);
        plan[count - 1] = (struct bm_size_range){last, rule->algorithm, bm_rule_outcome(rule)};
    }
    return BINDMAP_OK;
}

/* The size from which a result and its input no longer fit together in one rank's share of the L3
 * caches. It is at least 1 MiB. */
static size_t stream_threshold(const bindmap_t *map, int node)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    size_t cache = (size_t) machine->cache_kib[BINDMAP_L3] * (size_t) machine->count[BINDMAP_L3];
    size_t share = (cache << 10) / (size_t) bm_map_bind_map(map, node)->rank_count;
    const size_t least = 1 << 20;
    return share / 2 > least ? share / 2 : least;
}

static bool is_in_blocks(const struct bm_layout *layout)
{
    for (int node = 0; node < layout->node_count; node++) {
        int last = bm_layout_node_size(layout, node) - 1;
        if (bm_layout_rank(layout, node, last) - bm_layout_rank(layout, node, 0) != last)
            return false;
    }
    return true;
}

static bindmap_status_t derive_from_map(struct bm_members *members, const struct bm_rules *rules)
{
    const bindmap_t *map = members->map;
    struct bm_location location = bm_layout_locate(map->layout, map->rank);
    struct bm_tree *tree;
    bindmap_status_t status = bm_tree_build(map, location.node, &tree);
    if (status)
        return status;
    members->routing =
        (struct bm_routing){.layout = map->layout, .node = location.node, .rank = location.local};
    members->in_blocks = is_in_blocks(map->layout);
    members->stream_from = stream_threshold(map, location.node);
    members->leaders = calloc((size_t) map->layout->node_count, sizeof *members->leaders);
    status = members->leaders && bm_routing_init(&members->routing, tree)
                 ? bm_comm_traits_of(map, &members->traits)
                 : bm_fail_memory();
    free(tree);
    members->routing.most_ranks = members->traits.ranks;
    members->agreement_algorithm =
        bm_select_built_in(BM_ALLREDUCE, BM_SHORT_POST, &members->traits);
    if (!status && members->traits.ranks > BM_MAX_SERVED_NODE_RANKS)
        status =
            bm_fail(BINDMAP_ERR_NO_FIT, "a node has more than %d ranks", BM_MAX_SERVED_NODE_RANKS);
    for (enum bm_collective collective = 0; !status && collective < BM_COLLECTIVES; collective++)
        status = fill_plan(members->plan[collective], rules, collective, &members->traits);
    return status;
}

bindmap_status_t bm_members_new(const bindmap_t *scope, const struct bm_rules *rules,
                                const struct bm_rankmap *ranks, int rank,
                                struct bm_members **members)
{
    struct bm_members *made = calloc(1, sizeof *made);
    if (!made)
        return bm_fail_memory();
    atomic_init(&made->references, 1);
    made->ranks = bm_rankmap_share(ranks);
    bindmap_status_t status = bm_map_select(scope, ranks, rank, &made->map);
    if (!status)
        status = derive_from_map(made, rules);
    if (status)
        bm_members_release(made);
    else
        *members = made;
    return status;
}

struct bm_members *bm_members_hold(struct bm_members *members)
{
    if (members)
        members->references++;
    return members;
}

void bm_members_release(struct bm_members *members)
{
    if (!members || members->references-- > 1)
        return;
    bm_routing_free(&members->routing);
    bindmap_free(&members->map);
    bm_rankmap_free(&members->ranks);
    free((void *) members->leaders);
    free(members);
}

/* Return a number that is the same for ranks that should share a leader. On a machine with several
 * NICs, it is the index of the first NIC near the rank's NUMA node. Otherwise it is the rank's
 * package. It is negative if the rank has no such NIC or package. */
static int network_exit_of(const bindmap_machine_t *machine, const struct bm_row *row)
{
    int nics = 0, near = -1;
    for (int i = 0; i < machine->device_count; i++) {
        const struct bm_device *device = &bm_machine_devices(machine)[i];
        if (device->type != BM_DEVICE_NIC || device->is_spare || device->cpu_count == 0)
            continue;
        const struct bm_cpu *first = &machine->cpu[device->first_cpu];
        int numa = row->index[BINDMAP_NUMA];
        nics++;
        if (near < 0 && numa >= first->index[BINDMAP_NUMA] &&
            numa <= first[device->cpu_count - 1].index[BINDMAP_NUMA])
            near = i;
    }
    return nics > 1 ? near : row->index[BINDMAP_PACKAGE];
}

/* At the first call for a node, this makes the lowest rank of each network exit a leader, and
 * assigns the node's lanes to those leaders. Local rank 0 is always one of them. */
int bm_members_leader(const struct bm_members *members, int node, int lane)
{
    if (lane == 0 || members->leaders[node][lane])
        return lane == 0 ? 0 : members->leaders[node][lane] - 1;
    const bindmap_t *map = members->map;
    int exits[BM_LANES], leaders[BM_LANES], count = 0;
    for (int local = 0; local < bindmap_node_size(map, node) && count < BM_LANES; local++) {
        int exit = network_exit_of(bindmap_machine(map, node),
                                   bm_map_row(map, bm_map_node_rank(map, node, local)));
        int i = 0;
        while (i < count && exits[i] != exit)
            i++;
        if (i == count && (exit >= 0 || local == 0)) {
            exits[count] = exit;
            leaders[count++] = local;
        }
    }
    for (int i = 0; count > 0 && i < BM_LANES; i++)
        members->leaders[node][i] = (uint16_t) (leaders[i % count] + 1);
    return members->leaders[node][lane] - 1;
}
