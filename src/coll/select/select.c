/* The built-in rules, and the search for the first rule that matches a call. */
#include "coll/select/select.h"

#include <stdlib.h>

#include "coll/select/tree.h"

#define KIB ((uint64_t) 1 << 10)
#define MIB (KIB << 10)
#define MAX UINT64_MAX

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
static const char steps[] = "many ranks: a logarithmic number of steps";
static const char doubled[] = "short: the nodes take a logarithmic number of steps";
static const char binary[] = "a pipeline whose depth is logarithmic in the nodes";
static const char ring[] = "long, on few nodes: a pipeline that keeps every link busy";
static const char chain[] = "long enough to fill a pipeline through all nodes";
static const char shared[] = "short blocks share one message; long ones go straight to their rank";

/* Sets of collectives, with a bit for each. Similar collectives share their rules. */
#define OF(collective) (1 << BM_##collective)
enum {
    ROOTED_VECTORS = OF(BCAST) | OF(REDUCE),
    ROOTED_LISTS = OF(GATHERV) | OF(SCATTERV),
    ROOTED_BLOCKS = OF(GATHER) | OF(SCATTER),
    ALLTOALLS = OF(ALLTOALL) | OF(ALLTOALLV) | OF(ALLTOALLW),
    ALLGATHERS = OF(ALLGATHER) | OF(ALLGATHERV),
    ALL_BLOCKS = ROOTED_BLOCKS | ALLTOALLS | ALLGATHERS,
    REDUCE_SCATTERS = OF(REDUCE_SCATTER_BLOCK) | OF(REDUCE_SCATTER),
    SHARED_BLOCKS = ALLGATHERS | REDUCE_SCATTERS, /* each block goes to, or comes from, all */
    SCANS = OF(SCAN) | OF(EXSCAN)
};

// clang-format off
#define ANY {0, MAX}
#define ONE {1, 1}
#define MANY {2, MAX}
#define YES {1, 1}
#define RULE(set, NAME, reason, ...) {set, {0, __VA_ARGS__, BM_ALGORITHM_##NAME, 0, reason}}

/* The first rule that matches is used. For a call on several nodes, the rules for one node also
 * choose the algorithm of its stage inside each node. For many ranks, the switching sizes are where
 * the counts of bench/counts break even; see docs/performance.md. */
static const struct {
    unsigned collectives; /* in place of rule.collective */
    struct bm_rule rule;
} built_in[] = {
    /*   collectives      algorithm reason   bytes               nodes     ranks     levels crowded */
    RULE(OF(BARRIER),     FLAT,     few,     ANY,                ONE,      {2, 8},    ONE,   ANY),
    RULE(OF(BARRIER),     FLAT,     crowded, ANY,                ONE,      {2, 64},   ANY,   YES),
    RULE(OF(BARRIER),     TREE,     tiered,  ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(OF(BARRIER),     DOUBLING, doubled, ANY,                MANY,     ANY,       ANY,   ANY),

    RULE(OF(BCAST),       FLAT,     few,     ANY,                ONE,      {2, 16},   ONE,   ANY),
    RULE(OF(REDUCE),      FLAT,     pair,    ANY,                ONE,      {2, 2},    ANY,   ANY),
    RULE(ROOTED_VECTORS,  FLAT,     crowded, ANY,                ONE,      {2, 64},   ANY,   YES),
    RULE(OF(REDUCE),      SLICES,   large,   {16 * KIB, MAX},    ONE,      {4, MAX},  ANY,   ANY),
    RULE(OF(REDUCE),      FLAT,     few,     ANY,                ONE,      {2, 8},    ONE,   ANY),
    RULE(ROOTED_VECTORS,  TREE,     tiered,  ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(ROOTED_VECTORS,  RING,     chain,   {128 * KIB, MAX},   {2, 4},   ANY,       ANY,   ANY),
    RULE(ROOTED_VECTORS,  RING,     chain,   {MIB, MAX},         {2, 16},  ANY,       ANY,   ANY),
    RULE(ROOTED_VECTORS,  RING,     chain,   {16 * MIB, MAX},    {2, 256}, ANY,       ANY,   ANY),
    RULE(ROOTED_VECTORS,  BINARY,   binary,  ANY,                MANY,     ANY,       ANY,   ANY),

    RULE(OF(ALLREDUCE),   FLAT,     few,     ANY,                ONE,      {2, 2},    ANY,   ANY),
    RULE(OF(ALLREDUCE),   FLAT,     crowded, {0, 4 * KIB},       ONE,      {2, 16},   ANY,   YES),
    RULE(OF(ALLREDUCE),   FLAT,     crowded, {0, 256},           ONE,      {2, 64},   ANY,   YES),
    RULE(OF(ALLREDUCE),   FLAT,     few,     {0, KIB},           ONE,      {2, 8},    ONE,   ANY),
    RULE(OF(ALLREDUCE),   SLICES,   large,   {KIB + 1, MAX},     ONE,      {2, 16},   ONE,   ANY),
    RULE(OF(ALLREDUCE),   SLICES,   large,   {8 * KIB, MAX},     ONE,      ANY,       ANY,   ANY),
    RULE(OF(ALLREDUCE),   TREE,     tiered,  ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(OF(ALLREDUCE),   DOUBLING, doubled, {0, 16 * KIB},      MANY,     ANY,       ANY,   ANY),
    RULE(OF(ALLREDUCE),   RING,     ring,    ANY,                {2, 4},   ANY,       ANY,   ANY),
    RULE(OF(ALLREDUCE),   RING,     ring,    {512 * KIB, MAX},   {2, 16},  ANY,       ANY,   ANY),
    RULE(OF(ALLREDUCE),   BINARY,   binary,  ANY,                MANY,     ANY,       ANY,   ANY),

    RULE(ROOTED_LISTS,    FLAT,     leaves,  ANY,                ANY,      ANY,       ANY,   ANY),
    RULE(ALL_BLOCKS,      FLAT,     direct,  ANY,                ONE,      {2, 16},   ANY,   ANY),
    RULE(ALL_BLOCKS,      FLAT,     crowded, ANY,                ONE,      {2, 64},   ANY,   YES),
    RULE(ALLGATHERS,      FLAT,     direct,  {4 * KIB + 1, MAX}, ONE,      ANY,       ANY,   ANY),
    RULE(ALL_BLOCKS,      TREE,     bundled, ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(ROOTED_BLOCKS,   BUNDLES,  shared,  ANY,                MANY,     ANY,       ANY,   ANY),
    RULE(ALLTOALLS,       BUNDLES,  shared,  ANY,                {2, 32},  {2, 32},   ANY,   ANY),
    RULE(ALLGATHERS,      DOUBLING, doubled, {0, 4 * KIB},       {2, 4},   {2, 16},   ANY,   ANY),
    RULE(ALLGATHERS,      DOUBLING, doubled, {0, 512},           {2, 16},  ANY,       ANY,   ANY),

    RULE(REDUCE_SCATTERS, SLICES,   own,     ANY,                ONE,      {2, 64},   ANY,   YES),
    RULE(REDUCE_SCATTERS, TREE,     tiered,  {0, 64},            ONE,      {17, MAX}, ANY,   ANY),
    RULE(REDUCE_SCATTERS, SLICES,   own,     ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(REDUCE_SCATTERS, DOUBLING, doubled, {0, KIB},           {2, 4},   {2, 16},   ANY,   ANY),
    RULE(SHARED_BLOCKS,   DOUBLING, doubled, {0, 64},            {2, 128}, ANY,       ANY,   ANY),
    RULE(SHARED_BLOCKS,   RING,     ring,    ANY,                {2, 16},  ANY,       ANY,   ANY),
    RULE(SHARED_BLOCKS,   BINARY,   binary,  {65, MAX},          MANY,     ANY,       ANY,   ANY),

    RULE(SCANS,           FLAT,     few,     ANY,                ONE,      {2, 8},    ANY,   ANY),
    RULE(SCANS,           FLAT,     crowded, {0, 4 * KIB},       ONE,      {2, 16},   ANY,   YES),
    RULE(SCANS,           TREE,     steps,   ANY,                ONE,      ANY,       ANY,   ANY),
    RULE(SCANS,           DOUBLING, doubled, ANY,                MANY,     ANY,       ANY,   ANY),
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
    *traits = (struct bm_comm_traits){nodes, tree->size, __builtin_popcount(tree->tiers),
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

/* Whether a rule for the collective matches a call. This lowers *last to the largest size up to
 * which the answer is sure to stay the same. */
static bool matches(const struct bm_rule *rule, uint64_t bytes, const struct bm_comm_traits *traits,
                    uint64_t *last)
{
    if (!in_range(rule->nodes, traits->nodes) || !in_range(rule->ranks, traits->ranks) ||
        !in_range(rule->levels, traits->levels) || !in_range(rule->crowded, traits->crowded) ||
        bytes > rule->bytes.high)
        return false;
    uint64_t end = bytes >= rule->bytes.low ? rule->bytes.high : rule->bytes.low - 1;
    *last = end < *last ? end : *last;
    return bytes >= rule->bytes.low;
}

static const struct bm_rule *built_in_rule(enum bm_collective collective, uint64_t bytes,
                                           const struct bm_comm_traits *traits, uint64_t *last)
{
    for (size_t i = 0; i < sizeof built_in / sizeof *built_in; i++)
        if (built_in[i].collectives >> collective & 1 &&
            matches(&built_in[i].rule, bytes, traits, last))
            return &built_in[i].rule;
    return &remote;
}

const struct bm_rule *bm_select(const struct bm_rules *rules, enum bm_collective collective,
                                uint64_t bytes, const struct bm_comm_traits *traits, uint64_t *last)
{
    uint64_t unused;
    last = last ? last : &unused;
    *last = UINT64_MAX;
    if (traits->ranks == 1)
        return &alone;
    for (int i = 0; rules && i < rules->count; i++) {
        const struct bm_rule *rule = &rules->rule[i];
        if (rule->collective == collective &&
            bm_algorithm_fits(collective, rule->algorithm, traits->nodes) &&
            matches(rule, bytes, traits, last))
            return rule;
    }
    return traits->nodes > 1 && traits->has_fabric ? &fabric
                                                   : built_in_rule(collective, bytes, traits, last);
}

enum bm_outcome bm_rule_outcome(const struct bm_rule *rule)
{
    return rule == &fabric ? BM_PASSED_FABRIC : rule->algorithm ? BM_SERVED : BM_PASSED_RULE;
}

enum bm_algorithm bm_select_built_in(enum bm_collective collective, uint64_t bytes,
                                     const struct bm_comm_traits *traits)
{
    return built_in_rule(collective, bytes, traits, &(uint64_t){0})->algorithm;
}
