#include "coll/select/select.h"

#include <stdlib.h>

#include "coll/algorithms.h"

#define KIB ((uint64_t) 1 << 10)
#define MAX UINT64_MAX

/* Ranges are written in parentheses, to pass through a macro. */
#define ANY (0, MAX)
#define ONE (1, 1)
#define MANY (2, MAX)
#define YES (1, 1)
#define RANGE(low, high)                                                                           \
    {                                                                                              \
        low, high                                                                                  \
    }
#define RULE(collective, bytes, nodes, ranks, levels, crowded, algorithm, reason)                  \
    {                                                                                              \
        BM_##collective, RANGE bytes, RANGE nodes, RANGE ranks, RANGE levels, RANGE crowded,       \
            BM_ALGORITHM_##algorithm, 0, reason                                                    \
    }

static const char few[] = "few ranks, close together: one step is fastest";
static const char crowded[] = "ranks outnumber CPUs: one step needs the fewest time slices";
static const char pair[] = "two ranks: one copies while the other reduces";
static const char tiered[] = "many ranks, or far apart: each boundary is crossed once";
static const char large[] = "a long vector: every rank reduces a share of it";
static const char direct[] = "every block goes straight to its reader";
static const char leaders[] = "one rank of each node talks to the other nodes";

// clang-format off
static const struct bm_rule built_in[] = {
    /*   collective  bytes            nodes ranks    levels crowded */
    RULE(BARRIER,    ANY,             ONE,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(BARRIER,    ANY,             ONE,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(BARRIER,    ANY,             ONE,  ANY,     ANY,   ANY, TREE,   tiered),
    RULE(BARRIER,    ANY,             MANY, MANY,    ANY,   ANY, TREE,   leaders),

    RULE(BCAST,      ANY,             ANY,  (2, 16), ONE,   ANY, FLAT,   few),
    RULE(BCAST,      ANY,             ANY,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(BCAST,      ANY,             ANY,  MANY,    ANY,   ANY, TREE,   tiered),

    RULE(REDUCE,     ANY,             ANY,  (2, 2),  ANY,   ANY, FLAT,   pair),
    RULE(REDUCE,     ANY,             ANY,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(REDUCE,     (32 * KIB, MAX), ANY,  (4, 16), ONE,   ANY, SLICES, large),
    RULE(REDUCE,     (512 * KIB, MAX), ANY, (4, MAX), ANY,  ANY, SLICES, large),
    RULE(REDUCE,     ANY,             ANY,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(REDUCE,     ANY,             ANY,  MANY,    ANY,   ANY, TREE,   tiered),

    RULE(ALLREDUCE,  ANY,             ANY,  (2, 2),  ANY,   ANY, FLAT,   few),
    RULE(ALLREDUCE,  (0, 4 * KIB),    ANY,  (2, 16), ANY,   YES, FLAT,   crowded),
    RULE(ALLREDUCE,  (0, 256),        ANY,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(ALLREDUCE,  (0, KIB),        ANY,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(ALLREDUCE,  (KIB + 1, MAX),  ANY,  (2, 16), ONE,   ANY, SLICES, large),
    RULE(ALLREDUCE,  (64 * KIB, MAX), ANY,  MANY,    ANY,   ANY, SLICES, large),
    RULE(ALLREDUCE,  ANY,             ANY,  MANY,    ANY,   ANY, TREE,   tiered),

    RULE(GATHER,     ANY,             ONE,  ANY,     ANY,   ANY, FLAT,   direct),
    RULE(SCATTER,    ANY,             ONE,  ANY,     ANY,   ANY, FLAT,   direct),
    RULE(ALLGATHER,  ANY,             ONE,  ANY,     ANY,   ANY, FLAT,   direct),
    RULE(ALLGATHER,  ANY,             MANY, MANY,    ANY,   ANY, FLAT,   leaders),
    RULE(ALLTOALL,   ANY,             ONE,  ANY,     ANY,   ANY, FLAT,   direct),
    RULE(REDUCE_SCATTER_BLOCK, ANY,   ONE,  ANY,     ANY,   ANY, SLICES, "every rank reduces its own block"),
};
// clang-format on

static const struct bm_rule alone = {.reason = "no two ranks share a node"};
static const struct bm_rule remote = {.reason = "across nodes, leaders would only add copies"};

const char *bm_algorithm_name(enum bm_algorithm algorithm)
{
    static const char *const names[BM_ALGORITHMS] = {"host", "flat", "tree", "slices"};
    return names[algorithm];
}

bindmap_status_t bm_comm_traits_of(const bindmap_t *map, struct bm_comm_traits *traits)
{
    int nodes = bindmap_node_count(map), fullest = 0;
    for (int node = 1; node < nodes; node++)
        if (bindmap_node_size(map, node) > bindmap_node_size(map, fullest))
            fullest = node;
    struct bm_tree *tree;
    bindmap_status_t status = bm_tree_build(map, fullest, &tree);
    if (status)
        return status;
    *traits = (struct bm_comm_traits){nodes, tree->size, tree->tier_count,
                                      (bm_map_flags(map) & BM_BIND_MAP_CROWDED) != 0};
    free(tree);
    return BINDMAP_OK;
}

bool bm_algorithm_fits(enum bm_collective collective, enum bm_algorithm algorithm, int nodes)
{
    if (algorithm == BM_ALGORITHM_HOST)
        return true;
    if (!bm_algorithms[collective][algorithm])
        return false;
    if (nodes > 1 && collective == BM_BARRIER)
        return algorithm == BM_ALGORITHM_TREE;
    /* Across nodes, a rank sends one block, and all or a root get the same. */
    const struct bm_collective_row *row = &bm_collectives[collective];
    return nodes == 1 || (!row->send && !(row->receive && bm_has_root(collective)));
}

static bool holds(struct bm_range range, int value)
{
    return range.low <= (uint64_t) value && (uint64_t) value <= range.high;
}

/* Lowers *last to the size at which the answer could change. */
static const struct bm_rule *first_match(const struct bm_rule *rules, size_t count,
                                         enum bm_collective collective, uint64_t bytes,
                                         const struct bm_comm_traits *traits, uint64_t *last)
{
    for (size_t i = 0; i < count; i++) {
        const struct bm_rule *rule = &rules[i];
        if (rule->collective != collective || !holds(rule->nodes, traits->nodes) ||
            !holds(rule->ranks, traits->ranks) || !holds(rule->levels, traits->levels) ||
            !holds(rule->crowded, traits->crowded) || bytes > rule->bytes.high ||
            !bm_algorithm_fits(collective, rule->algorithm, traits->nodes))
            continue;
        bool matches = bytes >= rule->bytes.low;
        uint64_t end = matches ? rule->bytes.high : rule->bytes.low - 1;
        if (end < *last)
            *last = end;
        if (matches)
            return rule;
    }
    return NULL;
}

const struct bm_rule *bm_select(const struct bm_rules *rules, enum bm_collective collective,
                                uint64_t bytes, const struct bm_comm_traits *traits, uint64_t *last)
{
    uint64_t end = UINT64_MAX;
    const struct bm_rule *rule = traits->ranks == 1 ? &alone : NULL;
    if (!rule && rules)
        rule = first_match(rules->rule, (size_t) rules->count, collective, bytes, traits, &end);
    if (!rule)
        rule = first_match(built_in, sizeof built_in / sizeof *built_in, collective, bytes, traits,
                           &end);
    if (last)
        *last = end;
    return rule ? rule : &remote;
}
