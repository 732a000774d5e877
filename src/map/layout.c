/* Builds, queries and validates layouts. */
#include "map/layout.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/error.h"

/* These two functions return the last two arrays of the table form (see struct bm_layout). */
static const int32_t *table_ranks(const struct bm_layout *layout)
{
    return (const int32_t *) (layout + 1) + 2 * (size_t) layout->size;
}

static const int32_t *table_starts(const struct bm_layout *layout)
{
    return table_ranks(layout) + layout->size;
}

int bm_layout_node_size(const struct bm_layout *layout, int node)
{
    if (layout->form == BM_LAYOUT_TABLE)
        return table_starts(layout)[node + 1] - table_starts(layout)[node];
    if (layout->form == BM_LAYOUT_UNEVEN)
        return layout->block - (node >= layout->full_nodes);
    int64_t block = layout->block;
    int64_t round = block * layout->node_count;
    int64_t rest = layout->size % round - node * block;
    return (int) (layout->size / round * block + (rest < 0 ? 0 : rest < block ? rest : block));
}

int bm_layout_rank(const struct bm_layout *layout, int node, int local)
{
    int block = layout->block;
    if (layout->form == BM_LAYOUT_TABLE)
        return table_ranks(layout)[table_starts(layout)[node] + local];
    if (layout->form == BM_LAYOUT_UNEVEN)
        return node * (block - 1) + (node < layout->full_nodes ? node : layout->full_nodes) + local;
    return (local / block * layout->node_count + node) * block + local % block;
}

size_t bm_layout_size(const struct bm_layout *layout)
{
    if (layout->form != BM_LAYOUT_TABLE)
        return sizeof *layout;
    size_t count = 3 * (size_t) layout->size + (size_t) layout->node_count + 1;
    return sizeof *layout + bm_align(count * sizeof(int32_t));
}

/* Whether the formula gives every rank a node and every node a rank. */
static bool formula_is_valid(const struct bm_layout *layout)
{
    int64_t block = layout->block;
    int64_t nodes = layout->node_count;
    if (layout->form == BM_LAYOUT_CYCLIC)
        return nodes >= 1 && block >= 1 && (nodes - 1) * block < layout->size;
    return layout->form == BM_LAYOUT_UNEVEN && block >= 2 && layout->full_nodes >= 1 &&
           layout->full_nodes <= nodes && nodes * (block - 1) + layout->full_nodes == layout->size;
}

bool bm_layout_find_formula(int size, int node_count, int block,
                            bool (*fits)(const struct bm_layout *layout, const void *context),
                            const void *context, struct bm_layout *layout)
{
    int64_t full_nodes = size - (int64_t) node_count * (block - 1);
    const struct bm_layout formulas[] = {
        {BM_LAYOUT_CYCLIC, size, node_count, block, 0, 0},
        {BM_LAYOUT_UNEVEN, size, node_count, block, full_nodes > 0 ? (int32_t) full_nodes : 0, 0},
    };
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        if (formula_is_valid(&formulas[i]) && fits(&formulas[i], context)) {
            *layout = formulas[i];
            return true;
        }
    }
    return false;
}

static bool fits_array(const struct bm_layout *layout, const void *node_of)
{
    for (int rank = 0; rank < layout->size; rank++)
        if (bm_layout_locate(layout, rank).node != ((const int *) node_of)[rank])
            return false;
    return true;
}

static void fill_table(struct bm_layout *layout, const int *node_of)
{
    int32_t *nodes = (int32_t *) (layout + 1);
    int32_t *locals = nodes + layout->size;
    int32_t *ranks = (int32_t *) table_ranks(layout);
    int32_t *starts = (int32_t *) table_starts(layout);
    for (int rank = 0; rank < layout->size; rank++) {
        nodes[rank] = node_of[rank];
        locals[rank] = starts[node_of[rank] + 1]++;
    }
    for (int node = 0; node < layout->node_count; node++)
        starts[node + 1] += starts[node];
    for (int rank = 0; rank < layout->size; rank++)
        ranks[starts[nodes[rank]] + locals[rank]] = rank;
}

bindmap_status_t bm_layout_build(const int *node_of, int size, int node_count,
                                 struct bm_layout **layout)
{
    int block = 1;
    while (block < size && node_of[block] == 0)
        block++;
    struct bm_layout head = {BM_LAYOUT_TABLE, size, node_count, 0, 0, 0};
    bm_layout_find_formula(size, node_count, block, fits_array, node_of, &head);
    struct bm_layout *made = calloc(1, bm_layout_size(&head));
    if (!made)
        return bm_fail_memory();
    *made = head;
    if (head.form == BM_LAYOUT_TABLE)
        fill_table(made, node_of);
    *layout = made;
    return BINDMAP_OK;
}

bindmap_status_t bm_layout_select(const struct bm_layout *parent, const struct bm_rankmap *members,
                                  struct bm_layout **layout)
{
    int size = members->pattern.size;
    int *node_of = calloc((size_t) size + (size_t) parent->node_count, sizeof *node_of);
    if (!node_of)
        return bm_fail_memory();
    /* For each parent node, its new number plus 1, or 0 if not seen. */
    int *arrival = node_of + size;
    int node_count = 0;
    for (int rank = 0; rank < size; rank++) {
        int node = bm_layout_locate(parent, bm_rankmap_index(members, rank)).node;
        if (!arrival[node])
            arrival[node] = ++node_count;
        node_of[rank] = arrival[node] - 1;
    }
    bindmap_status_t status = bm_layout_build(node_of, size, node_count, layout);
    free(node_of);
    return status;
}

/* Whether the arrays agree: the rank at each node and local rank must map back to that node and
 * local rank. */
static bool table_is_valid(const struct bm_layout *layout)
{
    const int32_t *starts = table_starts(layout);
    if (starts[0] != 0 || starts[layout->node_count] != layout->size)
        return false;
    for (int node = 0; node < layout->node_count; node++) {
        if (starts[node + 1] <= starts[node] || starts[node + 1] > layout->size)
            return false;
        for (int local = 0; local < bm_layout_node_size(layout, node); local++) {
            int rank = bm_layout_rank(layout, node, local);
            if (rank < 0 || rank >= layout->size || bm_layout_locate(layout, rank).node != node ||
                bm_layout_locate(layout, rank).local != local)
                return false;
        }
    }
    return true;
}

bool bm_layout_is_valid(const struct bm_layout *layout, size_t size)
{
    if (size < sizeof *layout || layout->node_count < 1 || layout->size < layout->node_count ||
        size < bm_layout_size(layout))
        return false;
    return layout->form == BM_LAYOUT_TABLE ? table_is_valid(layout) : formula_is_valid(layout);
}
