/* The built-in rules, and the search for the first rule that matches a call. */
#include "coll/select/select.h"

#include <stdlib.h>

#include "coll/select/tree.h"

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

/* The reasons for the rules, which `bindmap explain` prints. */
static const char few[] = "few ranks, close together: one step is fastest";
static const char crowded[] = "ranks outnumber CPUs: one step needs the fewest time slices";
static const char pair[] = "two ranks: one copies while the other reduces";
static const char tiered[] = "many ranks, or far apart: each boundary is crossed once";
static const char large[] = "a long vector: every rank reduces a share of it";
static const char direct[] = "every block goes straight to its reader";
static const char bundled[] = "many ranks: short blocks travel together through the tiers";
static const char leaves[] = "as in the MPI, a rank waits for none but the root";
static const char own[] = "every rank reduces its own block";
static const char doubled[] = "short: the nodes take a logarithmic number of steps";
static const char binary[] = "a pipeline whose depth is logarithmic in the nodes";
static const char ring[] = "long, on few nodes: a pipeline that keeps every link busy";
static const char chain[] = "long enough to fill a pipeline through all nodes";
static const char shared[] = "short blocks share one message; long ones go straight to their rank";

/* The rules that similar collectives share. The columns are those of built_in below. */
#define ONE_NODE_BLOCK_RULES(collective)                                                           \
    RULE(collective, ANY, ONE, (2, 16), ANY, ANY, FLAT, direct),                                   \
        RULE(collective, ANY, ONE, (2, 64), ANY, YES, FLAT, crowded),                              \
        RULE(collective, ANY, ONE, ANY, ANY, ANY, TREE, bundled)
#define GATHER_SCATTER_RULES(collective)                                                           \
    ONE_NODE_BLOCK_RULES(collective), RULE(collective, ANY, MANY, ANY, ANY, ANY, BUNDLES, shared)
#define ALLTOALL_RULES(collective)                                                                 \
    ONE_NODE_BLOCK_RULES(collective),                                                              \
        RULE(collective, ANY, (2, 32), (2, 32), ANY, ANY, BUNDLES, shared)
#define ROOTED_PIPELINE_RULES(collective)                                                          \
    RULE(collective, (128 * KIB, MAX), (2, 4), ANY, ANY, ANY, RING, chain),                        \
        RULE(collective, (1024 * KIB, MAX), (2, 16), ANY, ANY, ANY, RING, chain),                  \
        RULE(collective, (16384 * KIB, MAX), (2, 256), ANY, ANY, ANY, RING, chain),                \
        RULE(collective, ANY, MANY, ANY, ANY, ANY, BINARY, binary)
#define ALLGATHER_RULES(collective)                                                                \
    RULE(collective, ANY, ONE, (2, 16), ANY, ANY, FLAT, direct),                                   \
        RULE(collective, ANY, ONE, (2, 64), ANY, YES, FLAT, crowded),                              \
        RULE(collective, (0, 4 * KIB), ONE, ANY, ANY, ANY, TREE, bundled),                         \
        RULE(collective, ANY, ONE, ANY, ANY, ANY, FLAT, direct),                                   \
        RULE(collective, (0, 4 * KIB), (2, 4), (2, 16), ANY, ANY, DOUBLING, doubled),              \
        RULE(collective, (0, 512), (2, 16), ANY, ANY, ANY, DOUBLING, doubled),                     \
        RULE(collective, (0, 64), (2, 128), ANY, ANY, ANY, DOUBLING, doubled),                     \
        RULE(collective, ANY, (2, 16), ANY, ANY, ANY, RING, ring),                                 \
        RULE(collective, (65, MAX), MANY, ANY, ANY, ANY, BINARY, binary)
#define REDUCE_SCATTER_RULES(collective)                                                           \
    RULE(collective, ANY, ONE, (2, 64), ANY, YES, SLICES, own),                                    \
        RULE(collective, (0, 64), ONE, (17, MAX), ANY, ANY, TREE, tiered),                         \
        RULE(collective, ANY, ONE, ANY, ANY, ANY, SLICES, own),                                    \
        RULE(collective, (0, KIB), (2, 4), (2, 16), ANY, ANY, DOUBLING, doubled),                  \
        RULE(collective, (0, 64), (2, 128), ANY, ANY, ANY, DOUBLING, doubled),                     \
        RULE(collective, ANY, (2, 16), ANY, ANY, ANY, RING, ring),                                 \
        RULE(collective, (65, MAX), MANY, ANY, ANY, ANY, BINARY, binary)
#define SCAN_RULES(collective)                                                                     \
    RULE(collective, ANY, ONE, (2, 8), ANY, ANY, FLAT, few),                                       \
        RULE(collective, (0, 4 * KIB), ONE, (2, 16), ANY, YES, FLAT, crowded),                     \
        RULE(collective, ANY, ONE, ANY, ANY, ANY, TREE,                                            \
             "many ranks: a logarithmic number of steps"),                                         \
        RULE(collective, ANY, MANY, ANY, ANY, ANY, DOUBLING, doubled)

/* The first rule that matches is used. For a call on several nodes, the rules for one node also
 * choose the algorithm of its stage inside each node. For many ranks, the switching sizes are where
 * the counts of bench/counts break even; see docs/performance.md. */
// clang-format off
static const struct bm_rule built_in[] = {
    /*   collective  bytes            nodes ranks    levels crowded */
    RULE(BARRIER,    ANY,             ONE,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(BARRIER,    ANY,             ONE,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(BARRIER,    ANY,             ONE,  ANY,     ANY,   ANY, TREE,   tiered),
    RULE(BARRIER,    ANY,             MANY, ANY,     ANY,   ANY, DOUBLING, doubled),

    RULE(BCAST,      ANY,             ONE,  (2, 16), ONE,   ANY, FLAT,   few),
    RULE(BCAST,      ANY,             ONE,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(BCAST,      ANY,             ONE,  ANY,     ANY,   ANY, TREE,   tiered),
    ROOTED_PIPELINE_RULES(BCAST),

    RULE(REDUCE,     ANY,             ONE,  (2, 2),  ANY,   ANY, FLAT,   pair),
    RULE(REDUCE,     ANY,             ONE,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(REDUCE,     (16 * KIB, MAX), ONE,  (4, MAX), ANY,  ANY, SLICES, large),
    RULE(REDUCE,     ANY,             ONE,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(REDUCE,     ANY,             ONE,  ANY,     ANY,   ANY, TREE,   tiered),
    ROOTED_PIPELINE_RULES(REDUCE),

    RULE(ALLREDUCE,  ANY,             ONE,  (2, 2),  ANY,   ANY, FLAT,   few),
    RULE(ALLREDUCE,  (0, 4 * KIB),    ONE,  (2, 16), ANY,   YES, FLAT,   crowded),
    RULE(ALLREDUCE,  (0, 256),        ONE,  (2, 64), ANY,   YES, FLAT,   crowded),
    RULE(ALLREDUCE,  (0, KIB),        ONE,  (2, 8),  ONE,   ANY, FLAT,   few),
    RULE(ALLREDUCE,  (KIB + 1, MAX),  ONE,  (2, 16), ONE,   ANY, SLICES, large),
    RULE(ALLREDUCE,  (8 * KIB, MAX),  ONE,  ANY,     ANY,   ANY, SLICES, large),
    RULE(ALLREDUCE,  ANY,             ONE,  ANY,     ANY,   ANY, TREE,   tiered),
    RULE(ALLREDUCE,  (0, 16 * KIB),   MANY, ANY,     ANY,   ANY, DOUBLING, doubled),
    RULE(ALLREDUCE,  ANY,             (2, 4), ANY,   ANY,   ANY, RING,   ring),
    RULE(ALLREDUCE,  (512 * KIB, MAX), (2, 16), ANY, ANY,   ANY, RING,   ring),
    RULE(ALLREDUCE,  ANY,             MANY, ANY,     ANY,   ANY, BINARY, binary),

    RULE(GATHERV,    ANY,             ANY,  ANY,     ANY,   ANY, FLAT,   leaves),
    RULE(SCATTERV,   ANY,             ANY,  ANY,     ANY,   ANY, FLAT,   leaves),
    GATHER_SCATTER_RULES(GATHER), GATHER_SCATTER_RULES(SCATTER),
    ALLTOALL_RULES(ALLTOALL), ALLTOALL_RULES(ALLTOALLV), ALLTOALL_RULES(ALLTOALLW),
    ALLGATHER_RULES(ALLGATHER), ALLGATHER_RULES(ALLGATHERV),
    REDUCE_SCATTER_RULES(REDUCE_SCATTER_BLOCK), REDUCE_SCATTER_RULES(REDUCE_SCATTER),
    SCAN_RULES(SCAN), SCAN_RULES(EXSCAN),
};
// clang-format on

/* The rules that bm_select returns when it leaves a call to the MPI for one of these reasons. */
static const struct bm_rule alone = {.reason = "no two ranks share a node"};
static const struct bm_rule fabric = {
    .reason = "on a fabric, the MPI may use the switch; 'bindmap tune' times ours"};
static const struct bm_rule remote = {.reason = "so many blocks would queue at the leaders"};

const char *bm_algorithm_name(enum bm_algorithm algorithm)
{
    static const char *const names[BM_ALGORITHMS] = {"host",     "flat",   "tree", "slices",
                                                     "doubling", "binary", "ring", "bundles"};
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
                                      (bm_map_flags(map) & BM_BIND_MAP_CROWDED) != 0,
                                      (bm_map_flags(map) & BM_BIND_MAP_FABRIC) != 0};
    free(tree);
    return BINDMAP_OK;
}

/* These turn the lists of algorithms in collectives.def into bit sets. */
#define FLAT(NAME) | 1 << BM_ALGORITHM_FLAT
#define TREE(NAME) | 1 << BM_ALGORITHM_TREE
#define SLICES(NAME) | 1 << BM_ALGORITHM_SLICES
#define DOUBLING(NAME) | 1 << BM_ALGORITHM_DOUBLING
#define BUNDLES(NAME) | 1 << BM_ALGORITHM_BUNDLES
#define DIRECT FLAT()
#define PIPELINES | 1 << BM_ALGORITHM_BINARY | 1 << BM_ALGORITHM_RING

bool bm_algorithm_fits(enum bm_collective collective, enum bm_algorithm algorithm, int nodes)
{
    static const struct {
        unsigned inside, between;
    } sets[BM_COLLECTIVES] = {
#define COLLECTIVE(ID, NAME, FUNCTION, FORM, FLOW, SEND, RECEIVE, REDUCES, INSIDE, BETWEEN)        \
    {1 << BM_ALGORITHM_MPI INSIDE, 1 << BM_ALGORITHM_MPI BETWEEN},
#include "coll/collectives.def"
    };
    /* For these collectives, a rule for several nodes may also name the algorithm of the stage
     * inside each node, as rules files of format 1 do. */
    static const unsigned stages[BM_COLLECTIVES] = {[BM_BARRIER] = 0 TREE(),
                                                    [BM_BCAST] = 0 FLAT() TREE(),
                                                    [BM_REDUCE] = 0 FLAT() TREE() SLICES(),
                                                    [BM_ALLREDUCE] = 0 FLAT() TREE() SLICES(),
                                                    [BM_ALLGATHER] = 0 FLAT()};
    unsigned set =
        nodes == 1 ? sets[collective].inside : sets[collective].between | stages[collective];
    return set >> algorithm & 1;
}

static bool in_range(struct bm_range range, int value)
{
    return range.low <= (uint64_t) value && (uint64_t) value <= range.high;
}

/* Returns the first of the rules that matches, or NULL. It lowers *last to the largest size up to
 * which the answer is sure to stay the same. */
static const struct bm_rule *first_match(const struct bm_rule *rules, size_t count,
                                         enum bm_collective collective, uint64_t bytes,
                                         const struct bm_comm_traits *traits, uint64_t *last)
{
    for (size_t i = 0; i < count; i++) {
        const struct bm_rule *rule = &rules[i];
        if (rule->collective != collective || !in_range(rule->nodes, traits->nodes) ||
            !in_range(rule->ranks, traits->ranks) || !in_range(rule->levels, traits->levels) ||
            !in_range(rule->crowded, traits->crowded) || bytes > rule->bytes.high ||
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
    if (!rule && traits->nodes > 1 && traits->has_fabric)
        rule = &fabric;
    if (!rule)
        rule = first_match(built_in, sizeof built_in / sizeof *built_in, collective, bytes, traits,
                           &end);
    if (last)
        *last = end;
    return rule ? rule : &remote;
}

enum bm_outcome bm_rule_outcome(const struct bm_rule *rule)
{
    return rule == &fabric ? BM_PASSED_FABRIC : rule->algorithm ? BM_SERVED : BM_PASSED_RULE;
}

enum bm_algorithm bm_select_built_in(enum bm_collective collective, uint64_t bytes,
                                     const struct bm_comm_traits *traits)
{
    const struct bm_rule *rule = first_match(built_in, sizeof built_in / sizeof *built_in,
                                             collective, bytes, traits, &(uint64_t){0});
    return rule ? rule->algorithm : BM_ALGORITHM_MPI;
}
