/* bindmap_cart_rank: choose one rank's cell in a Cartesian grid, from the map alone.
 *
 * Every rank works out the same tiling of the grid (tiling.h) and lists the cells of its own node.
 * It then divides those cells among the node's packages, NUMA nodes and L3s (local_ranks.h), and
 * takes its own. Either step is used only if it brings neighbours closer than they already are. */
#include <stdlib.h>

#include "map/map.h"
#include "order/local_ranks.h"
#include "order/tiling.h"
#include "util/error.h"

/* The effort for bm_tiling_choose. It is kept to some milliseconds, since every rank spends it. */
#define TILING_EFFORT (1 << 16)

struct cart {
    const bindmap_t *map;
    struct bm_grid grid;
    int node;
};

/* Count the ranks of node that are in the grid, which holds the first grid.size ranks of the
 * map. */
static int count_members(const void *context, int node)
{
    const struct cart *cart = context;
    int low = 0, high = bm_layout_node_size(cart->map->layout, node);
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (bm_map_node_rank(cart->map, node, middle) < cart->grid.size)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct bm_row *member_row(const void *context, int local)
{
    const struct cart *cart = context;
    return bm_map_row(cart->map, bm_map_node_rank(cart->map, cart->node, local));
}

/* Count the pairs of neighbours that are on different nodes if every rank keeps its number. */
static double present_cut(const struct cart *cart)
{
    double cut = 0;
    for (int cell = 0; cell < cart->grid.size; cell++) {
        int node = bm_layout_locate(cart->map->layout, cell).node;
        for (int a = 0; a < cart->grid.axis_count; a++) {
            int next = bm_axis_next(&cart->grid.axis[a], cell);
            cut += next >= 0 && bm_layout_locate(cart->map->layout, next).node != node;
        }
    }
    return cut;
}

/* Write the count cells of the node, in ascending order. They are its tile or, if the tiling cuts
 * no less than the present order, the numbers of its own ranks. */
static void find_cells(const struct cart *cart, int count, int *cells)
{
    /* Nodes are numbered by their lowest rank, so those in the grid come first. */
    struct bm_node_sizes nodes = {0, count_members, cart};
    int first = 0;
    while (nodes.count < cart->map->layout->node_count &&
           bm_map_node_rank(cart->map, nodes.count, 0) < cart->grid.size)
        nodes.count++;
    for (int node = 0; node < cart->node; node++)
        first += count_members(cart, node);

    struct bm_tiling tiling = bm_tiling_choose(&cart->grid, &nodes, TILING_EFFORT);
    bool gains = tiling.cut < present_cut(cart);
    for (int local = 0; local < count; local++)
        cells[local] = gains ? bm_tiling_cell(&cart->grid, &tiling, first + local)
                             : bm_map_node_rank(cart->map, cart->node, local);
    qsort(cells, (size_t) count, sizeof *cells, bm_compare_ints);
}

/* The position of cell among the ascending cells, or -1. */
static int find_cell(const int *cells, int count, int cell)
{
    const int *found = bsearch(&cell, cells, (size_t) count, sizeof *cells, bm_compare_ints);
    return found ? (int) (found - cells) : -1;
}

/* Return how much the total distance between the node's neighbouring cells falls if cells[i] goes
 * to local rank locals[i] instead of local rank i. */
static long gain_inside(const struct bm_grid *grid, const struct bm_local_ranks *local_ranks,
                        const int *cells, const int *locals)
{
    long gain = 0;
    for (int i = 0; i < local_ranks->count; i++) {
        for (int a = 0; a < grid->axis_count; a++) {
            int j = find_cell(cells, local_ranks->count, bm_axis_next(&grid->axis[a], cells[i]));
            if (j >= 0)
                gain += bm_local_ranks_distance(local_ranks, i, j) -
                        bm_local_ranks_distance(local_ranks, locals[i], locals[j]);
        }
    }
    return gain;
}

/* Set *cell to the cell of local rank local. work has room for three numbers per local rank. */
static bindmap_status_t find_own_cell(const struct cart *cart,
                                      const struct bm_local_ranks *local_ranks, int local,
                                      int *work, int *cell)
{
    int count = local_ranks->count, *cells = work, *tiled = cells + count, *locals = tiled + count;
    find_cells(cart, count, cells);
    for (int i = 0; i < count; i++)
        tiled[i] = cells[i];
    bindmap_status_t status = bm_local_ranks_tile(local_ranks, &cart->grid, tiled);
    if (status != BINDMAP_OK)
        return status;
    int tiled_cell = 0;
    for (int i = 0; i < count; i++) {
        locals[find_cell(cells, count, tiled[i])] = local_ranks->sorted[i];
        if (local_ranks->sorted[i] == local)
            tiled_cell = tiled[i];
    }
    *cell = gain_inside(&cart->grid, local_ranks, cells, locals) > 0 ? tiled_cell : cells[local];
    return BINDMAP_OK;
}

bindmap_status_t bindmap_cart_rank(const bindmap_t *map, int rank, int ndims, const int *dims,
                                   const int *periods, unsigned flags, int *cart_rank)
{
    if (!bm_map_has_rank(map, rank) || ndims < 0 || (ndims > 0 && !dims) || flags || !cart_rank)
        return bm_fail(BINDMAP_ERR_ARGUMENT,
                       "bindmap_cart_rank: no rank %d, a null or negative argument, or flags",
                       rank);
    struct bm_location location = bm_layout_locate(map->layout, rank);
    struct cart cart = {map, BM_GRID_POINT, location.node};
    for (int a = 0; a < ndims; a++)
        if (!bm_grid_extend(&cart.grid, dims[a], periods && periods[a], bm_map_size(map)))
            return bm_fail(BINDMAP_ERR_ARGUMENT,
                           "bindmap_cart_rank: with dims[%d] = %d, the grid has no cell or more "
                           "than the map's %d ranks",
                           a, dims[a], bm_map_size(map));
    if (rank >= cart.grid.size || cart.grid.size == 1) {
        *cart_rank = rank < cart.grid.size ? rank : BINDMAP_ABSENT;
        return BINDMAP_OK;
    }

    struct bm_local_ranks local_ranks;
    bindmap_status_t status =
        bm_local_ranks_make(count_members(&cart, location.node), member_row, &cart, &local_ranks);
    int *work = calloc((size_t) local_ranks.count, 3 * sizeof *work);
    if (status == BINDMAP_OK)
        status = work ? find_own_cell(&cart, &local_ranks, location.local, work, cart_rank)
                      : bm_fail_memory();
    free(work);
    bm_local_ranks_free(&local_ranks);
    return status;
}
