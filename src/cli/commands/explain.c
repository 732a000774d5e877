/* bindmap explain: prints the algorithm for each collective and size, the reason for it, and the
 * tree over each node's ranks. */
#include <stdlib.h>

#include "cli/selection.h"
#include "coll/select/tree.h"

#define ROW "%-21s %-24s %-10s "

/* ---- Choices ---- */

/* Write the sizes from first to last as text. An odd bound is printed as its even neighbour with a
 * strict comparison, so that 65535 reads "< 64 KiB". */
static void describe_range(uint64_t first, uint64_t last, char *text, size_t size)
{
    bool is_above = first % 2 == 1, is_below = last % 2 == 1;
    char lower[48] = "", upper[48] = "";
    if (first > 0)
        snprintf(lower, sizeof lower, "%s %s",
                 is_above ? ">" : ">=", cli_size_text(first - is_above).text);
    if (last < UINT64_MAX)
        snprintf(upper, sizeof upper, "%s %s",
                 is_below ? "<" : "<=", cli_size_text(last + is_below).text);
    snprintf(text, size, "%s%s%s", *lower || *upper ? lower : "any", *lower && *upper ? ", " : "",
             upper);
}

/* Return the rule for calls of first bytes, and set *last to the largest size up to which that rule
 * is chosen. */
static const struct bm_rule *select_range(const struct cli_selection *selection,
                                          enum bm_collective collective, uint64_t first,
                                          uint64_t *last)
{
    const struct bm_rules *rules = &selection->rules;
    const struct bm_rule *rule = bm_select(rules, collective, first, &selection->traits, last);
    if (!bm_has_size(collective))
        *last = UINT64_MAX;
    for (uint64_t further; *last < UINT64_MAX; *last = further)
        if (bm_select(rules, collective, *last + 1, &selection->traits, &further) != rule)
            break;
    return rule;
}

static void print_choices(const struct cli_selection *selection, enum bm_collective collective)
{
    for (uint64_t first = 0, last = 0; last < UINT64_MAX; first = last + 1) {
        const struct bm_rule *rule = select_range(selection, collective, first, &last);
        char range[100];
        describe_range(first, last, range, sizeof range);
        printf(ROW, first ? "" : bm_collective_name(collective), range,
               bm_algorithm_name(rule->algorithm));
        if (rule->reason)
            puts(rule->reason);
        else
            printf("line %d of BINDMAP_RULES\n", rule->line);
    }
}

/* ---- Trees ---- */

struct drawing {
    const bindmap_t *map;
    int node;
    const struct bm_tree *tree;
};

/* Return the first child of parent whose local rank is above previous, or tree->size if none. */
static int next_child(const struct bm_tree *tree, int parent, int previous)
{
    int child = previous + 1;
    while (child < tree->size && tree->edge[child].parent != parent)
        child++;
    return child;
}

static bool is_leaf(const struct bm_tree *tree, int local)
{
    return next_child(tree, local, local) == tree->size;
}

static const char *edge_name(bindmap_level_t level)
{
    return level == BINDMAP_NODE ? "none" : bindmap_level_name(level);
}

/* Print one line of the tree. If child is a leaf, the line also has the leaves that follow it under
 * the same parent and whose edges cross the same level. Returns the first sibling that was not
 * printed, or tree->size. */
static int print_line(const struct drawing *drawing, int child, const char *indent)
{
    const struct bm_tree *tree = drawing->tree;
    struct bm_tree_edge edge = tree->edge[child];
    int end = next_child(tree, edge.parent, child);
    while (is_leaf(tree, child) && end < tree->size && is_leaf(tree, end) &&
           tree->edge[end].level == edge.level)
        end = next_child(tree, edge.parent, end);

    printf("%s%s", indent, end == tree->size ? "`-" : "|-");
    for (; child < end; child = next_child(tree, edge.parent, child))
        printf(" %d", bm_map_node_rank(drawing->map, drawing->node, child));
    printf("  (%s)\n", edge_name(edge.level));
    return end;
}

static void print_subtree(const struct drawing *drawing, int parent, const char *indent)
{
    int size = drawing->tree->size;
    for (int child = next_child(drawing->tree, parent, parent), next; child < size; child = next) {
        next = print_line(drawing, child, indent);
        char deeper[256];
        snprintf(deeper, sizeof deeper, "%s%s", indent, next == size ? "   " : "|  ");
        print_subtree(drawing, child, deeper);
    }
}

static int count_crossings(const struct drawing *drawing, bindmap_level_t level)
{
    const bindmap_t *map = drawing->map;
    int count = 0;
    for (int local = 1; local < drawing->tree->size; local++) {
        int rank = bm_map_node_rank(map, drawing->node, local);
        int parent = bm_map_node_rank(map, drawing->node, drawing->tree->edge[local].parent);
        count += bindmap_index(map, rank, level) != bindmap_index(map, parent, level);
    }
    return count;
}

static void print_edge_counts(const struct drawing *drawing)
{
    printf("Edges: %d in all; %d between packages, %d between NUMA nodes, %d between L3 caches\n",
           drawing->tree->size - 1, count_crossings(drawing, BINDMAP_PACKAGE),
           count_crossings(drawing, BINDMAP_NUMA), count_crossings(drawing, BINDMAP_L3));
}

/* Count the nodes that have the same bind map as node, itself included. Returns 0 unless node is
 * the first of them, so that each tree is printed once. */
static int count_alike(const bindmap_t *map, int node)
{
    const struct bm_bind_map *bind_map = bm_map_bind_map(map, node);
    int count = 0;
    for (int other = 0; other < bindmap_node_count(map); other++) {
        count += bm_map_bind_map(map, other) == bind_map;
        if (count && other < node)
            return 0;
    }
    return count;
}

static bindmap_status_t print_tree(const bindmap_t *map, int node)
{
    int others = count_alike(map, node) - 1;
    if (others < 0 || bindmap_node_size(map, node) == 1)
        return BINDMAP_OK;
    struct bm_tree *tree;
    bindmap_status_t status = bm_tree_build(map, node, &tree);
    if (status != BINDMAP_OK)
        return status;
    printf("\nTree of node %d", node);
    if (others)
        printf(" and %d like it", others);
    printf(": ranks, and the level that each edge crosses\n%d\n", bindmap_node_leader(map, node));
    struct drawing drawing = {map, node, tree};
    print_subtree(&drawing, 0, "");
    print_edge_counts(&drawing);
    free(tree);
    return BINDMAP_OK;
}

static int explain(const struct cli_selection *selection)
{
    cli_selection_print_job(stdout, selection);
    printf("\n" ROW "REASON\n", "COLLECTIVE", "SIZE", "ALGORITHM");
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        if (selection->is_wanted[collective])
            print_choices(selection, collective);

    const bindmap_t *map = selection->job.map;
    bindmap_status_t status = BINDMAP_OK;
    for (int node = 0; status == BINDMAP_OK && node < selection->traits.nodes; node++)
        status = print_tree(map, node);
    if (selection->traits.nodes > 1 && selection->traits.ranks > 1)
        puts("\nNodes reach one another by the MPI's point-to-point calls.");
    return cli_status(status, NULL);
}

int cli_explain(int argc, char **argv)
{
    struct cli_selection selection = {0};
    const struct cli_option options[] = {
        CLI_SELECTION_OPTIONS(selection),
        CLI_FROM_OPTION(selection.source),
        {0},
    };
    const struct cli_syntax syntax = {
        "mpiexec -n N bindmap explain [OPTION...]",
        "Show which algorithm serves each collective at each size on this job, why, and the\n"
        "tree on each node. BINDMAP_RULES counts. With --cpus or --from, no launcher is needed.",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_selection_open(&selection);
    if (code == CLI_OK && cli_is_printing_rank())
        code = explain(&selection);
    return cli_selection_close(&selection, code);
}
