/* Sort a node's local ranks by their place in the hardware, and tile a grid's cells among them.
 *
 * The tiling is a recursive bisection. The local ranks are split in two at their outermost hardware
 * boundary. The cells are sorted along the axis across which a cut costs least, and split in the
 * same proportion. Each side is then tiled in the same way, until its local ranks share all
 * objects. */
#include "order/local_ranks.h"

#include <stdlib.h>

#include "util/error.h"

const bindmap_level_t bm_order_levels[BM_ORDER_LEVELS] = {BINDMAP_PACKAGE, BINDMAP_NUMA,
                                                          BINDMAP_L3};

int bm_compare_ints(const void *a, const void *b)
{
    return (*(const int *) a > *(const int *) b) - (*(const int *) a < *(const int *) b);
}

static int compare_local_ranks(const void *a, const void *b, void *context)
{
    const struct bm_local_ranks *local_ranks = context;
    int order = 0;
    for (int i = 0; i < BM_ORDER_LEVELS && !order; i++)
        order = local_ranks->index[*(const int *) a][i] - local_ranks->index[*(const int *) b][i];
    return order ? order : bm_compare_ints(a, b);
}

bindmap_status_t bm_local_ranks_make(int count,
                                     const struct bm_row *(*row)(const void *context, int local),
                                     const void *context, struct bm_local_ranks *local_ranks)
{
    *local_ranks =
        (struct bm_local_ranks){count, calloc((size_t) count, sizeof *local_ranks->index),
                                calloc((size_t) count, sizeof *local_ranks->sorted)};
    if (!local_ranks->index || !local_ranks->sorted)
        return bm_fail_memory();
    for (int local = 0; local < count; local++) {
        local_ranks->sorted[local] = local;
        for (int i = 0; i < BM_ORDER_LEVELS; i++)
            local_ranks->index[local][i] = row(context, local)->index[bm_order_levels[i]];
    }
    qsort_r(local_ranks->sorted, (size_t) count, sizeof *local_ranks->sorted, compare_local_ranks,
            local_ranks);
    return BINDMAP_OK;
}

void bm_local_ranks_free(struct bm_local_ranks *local_ranks)
{
    free(local_ranks->index);
    free(local_ranks->sorted);
    *local_ranks = (struct bm_local_ranks){0};
}

/* Return how many levels have a boundary between the sorted local ranks at position - 1 and
 * position. */
static int boundary_before(const struct bm_local_ranks *local_ranks, int position)
{
    return bm_local_ranks_distance(local_ranks, local_ranks->sorted[position - 1],
                                   local_ranks->sorted[position]);
}

int bm_local_ranks_groups(const struct bm_local_ranks *local_ranks, int first, int end, int *sizes)
{
    int outermost = 1, count = 0;
    for (int i = first + 1; i < end; i++)
        if (boundary_before(local_ranks, i) > outermost)
            outermost = boundary_before(local_ranks, i);
    for (int start = first, i = first + 1; i <= end; i++) {
        if (i < end && boundary_before(local_ranks, i) < outermost)
            continue;
        if (sizes)
            sizes[count] = i - start;
        count++;
        start = i;
    }
    return count;
}

/* ---- Tiles ---- */

/* Return the axis across which a cut through the cells costs least. The area of the cut is
 * inversely proportional to the cells' extent along the axis. A periodic axis that the cells span
 * completely is cut twice. */
static const struct bm_axis *axis_to_cut(const struct bm_grid *grid, const int *cells, int count)
{
    const struct bm_axis *best = grid->axis;
    double least = -1;
    for (const struct bm_axis *axis = grid->axis; axis < grid->axis + grid->axis_count; axis++) {
        int low = axis->length, high = 0;
        for (int i = 0; i < count; i++) {
            int x = bm_axis_coordinate(axis, cells[i]);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        int extent = high - low + 1;
        double cut = axis->weight / extent * (axis->is_periodic && extent == axis->length ? 2 : 1);
        if (extent > 1 && (least < 0 || cut < least)) {
            best = axis;
            least = cut;
        }
    }
    return best;
}

/* Sort cells by their coordinate on axis, and then by number. For the sort, each cell is renumbered
 * as if axis were the slowest one, and afterwards it gets its number back. */
static void sort_along(const struct bm_grid *grid, const struct bm_axis *axis, int *cells,
                       int count)
{
    int stride = axis->stride, block = stride * axis->length, slice = grid->size / axis->length;
    for (int i = 0; i < count; i++)
        cells[i] =
            cells[i] % block / stride * slice + cells[i] / block * stride + cells[i] % stride;
    qsort(cells, (size_t) count, sizeof *cells, bm_compare_ints);
    for (int i = 0; i < count; i++)
        cells[i] =
            cells[i] % slice / stride * block + cells[i] / slice * stride + cells[i] % stride;
}

/* Reorder cells from first up to end for the sorted local ranks at the same positions. A number of
 * groups that 5 or 3 divides is split at a fifth or a third instead of in half, while the tile is
 * still long enough for such a cut. sizes is scratch space. */
static void tile(const struct bm_local_ranks *local_ranks, const struct bm_grid *grid, int *cells,
                 int first, int end, int *sizes)
{
    int groups = bm_local_ranks_groups(local_ranks, first, end, sizes), middle = first;
    if (groups == 1) {
        qsort(cells + first, (size_t) (end - first), sizeof *cells, bm_compare_ints);
        return;
    }
    for (int i = 0; i < groups / (groups % 5 == 0 ? 5 : groups % 3 == 0 ? 3 : 2); i++)
        middle += sizes[i];
    sort_along(grid, axis_to_cut(grid, cells + first, end - first), cells + first, end - first);
    tile(local_ranks, grid, cells, first, middle, sizes);
    tile(local_ranks, grid, cells, middle, end, sizes);
}

bindmap_status_t bm_local_ranks_tile(const struct bm_local_ranks *local_ranks,
                                     const struct bm_grid *grid, int *cells)
{
    int *sizes = calloc((size_t) local_ranks->count, sizeof *sizes);
    if (!sizes)
        return bm_fail_memory();
    tile(local_ranks, grid, cells, 0, local_ranks->count, sizes);
    free(sizes);
    return BINDMAP_OK;
}
