/* Builds the tree over a node's ranks from their rows in the bind map. */
#include "coll/select/tree.h"

#include <stdlib.h>

#include "util/error.h"

struct member {
    int key; /* its object at the level being split */
    int local;
    const struct bm_row *row;
};

static int by_key_then_rank(const void *a, const void *b)
{
    const struct member *x = a, *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->local - y->local;
}

/* Sort count members by rank, and connect them in a tree of radix BM_TREE_RADIX whose root is the
 * lowest rank. The new edges belong to level. */
static void connect_members(struct bm_tree *tree, struct member *members, int count,
                            bindmap_level_t level)
{
    for (int i = 0; i < count; i++)
        members[i].key = 0;
    qsort(members, (size_t) count, sizeof *members, by_key_then_rank);
    for (int i = 1; i < count; i++) {
        struct bm_tree_edge *edge = &tree->edge[members[i].local];
        edge->parent = members[(i - 1) / BM_TREE_RADIX].local;
        edge->level = level;
        tree->tiers |= 1U << level;
    }
}

/* Build the subtree over count members from the machine's levels at depth and below, and leave its
 * root, the lowest rank, in members[0]. At each level, the ranks that span several objects form one
 * more group, as do those that lack the level. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the machine's levels
static void build(struct bm_tree *tree, const bindmap_machine_t *machine, int depth,
                  struct member *members, int count)
{
    if (count == 1 || depth == machine->level_count) {
        connect_members(tree, members, count, BINDMAP_NODE);
        for (int i = 0; i < count; i++)
            tree->edge[members[i].local].place = tree->size++;
        return;
    }
    bindmap_level_t level = machine->order[depth];
    for (int i = 0; i < count; i++)
        members[i].key = members[i].row->index[level];
    qsort(members, (size_t) count, sizeof *members, by_key_then_rank);
    int subtree_count = 0;
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && members[end].key == members[start].key)
            end++;
        build(tree, machine, depth + 1, members + start, end - start);
        members[subtree_count++] = members[start];
    }
    connect_members(tree, members, subtree_count, level);
}

/* Returns the number of ranks in the first rank's L3, if that is within a factor of two of the
 * square root of size, and otherwise that square root, rounded up. */
static int choose_width(const struct member *members, int size)
{
    int l3_ranks = 0, square_root = 1;
    for (int i = 0; i < size; i++)
        l3_ranks += members[i].row->index[BINDMAP_L3] == members[0].row->index[BINDMAP_L3];
    while (square_root * square_root < size)
        square_root++;
    return 2 * l3_ranks >= square_root && l3_ranks <= 2 * square_root ? l3_ranks : square_root;
}

bindmap_status_t bm_tree_build(const bindmap_t *map, int node, struct bm_tree **result)
{
    int size = bindmap_node_size(map, node);
    struct bm_tree *tree = calloc(1, sizeof *tree + (size_t) size * sizeof *tree->edge);
    struct member *members = calloc((size_t) size, sizeof *members);
    if (!tree || !members) {
        free(members);
        free(tree);
        return bm_fail_memory();
    }
    for (int local = 0; local < size; local++)
        members[local] =
            (struct member){0, local, bm_map_row(map, bm_map_node_rank(map, node, local))};
    tree->width = choose_width(members, size);
    tree->edge[0] = (struct bm_tree_edge){-1, BINDMAP_NODE, 0};
    build(tree, bindmap_machine(map, node), 0, members, size);
    free(members);
    *result = tree;
    return BINDMAP_OK;
}
