#include "order/seats.h"

#include <stdlib.h>

#include "util/error.h"

const bindmap_level_t bm_seat_levels[BM_SEAT_LEVELS] = {BINDMAP_PACKAGE, BINDMAP_NUMA, BINDMAP_L3};

int bm_compare_ints(const void *a, const void *b)
{
    return (*(const int *) a > *(const int *) b) - (*(const int *) a < *(const int *) b);
}

static int compare_seats(const void *a, const void *b, void *context)
{
    const struct bm_seats *seats = context;
    int order = 0;
    for (int i = 0; i < BM_SEAT_LEVELS && !order; i++)
        order = seats->index[*(const int *) a][i] - seats->index[*(const int *) b][i];
    return order ? order : bm_compare_ints(a, b);
}

bindmap_status_t bm_seats_make(int count,
                               const struct bm_row *(*row)(const void *context, int local),
                               const void *context, struct bm_seats *seats)
{
    *seats = (struct bm_seats){count, calloc((size_t) count, sizeof *seats->index),
                               calloc((size_t) count, sizeof *seats->sorted)};
    if (!seats->index || !seats->sorted)
        return bm_fail_memory();
    for (int local = 0; local < count; local++) {
        seats->sorted[local] = local;
        for (int i = 0; i < BM_SEAT_LEVELS; i++)
            seats->index[local][i] = row(context, local)->index[bm_seat_levels[i]];
    }
    qsort_r(seats->sorted, (size_t) count, sizeof *seats->sorted, compare_seats, seats);
    return BINDMAP_OK;
}

void bm_seats_free(struct bm_seats *seats)
{
    free(seats->index);
    free(seats->sorted);
    *seats = (struct bm_seats){0};
}

static int border_before(const struct bm_seats *seats, int position)
{
    return bm_seats_distance(seats, seats->sorted[position - 1], seats->sorted[position]);
}

int bm_seats_groups(const struct bm_seats *seats, int first, int end, int *sizes)
{
    int outermost = 1, count = 0;
    for (int i = first + 1; i < end; i++)
        if (border_before(seats, i) > outermost)
            outermost = border_before(seats, i);
    for (int start = first, i = first + 1; i <= end; i++) {
        if (i < end && border_before(seats, i) < outermost)
            continue;
        if (sizes)
            sizes[count] = i - start;
        count++;
        start = i;
    }
    return count;
}

/* ---- Tiles ---- */

/* The axis across which a cut through the cells costs least. */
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

/* Sort by the coordinate on axis, then by number. A cell with its coordinate moved to the front is
 * such a key. */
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

/* Odd factors are split off first, while the tile is still long enough to take them. */
static void tile(const struct bm_seats *seats, const struct bm_grid *grid, int *cells, int first,
                 int end, int *sizes)
{
    int groups = bm_seats_groups(seats, first, end, sizes), middle = first;
    if (groups == 1) {
        qsort(cells + first, (size_t) (end - first), sizeof *cells, bm_compare_ints);
        return;
    }
    for (int i = 0; i < groups / (groups % 5 == 0 ? 5 : groups % 3 == 0 ? 3 : 2); i++)
        middle += sizes[i];
    sort_along(grid, axis_to_cut(grid, cells + first, end - first), cells + first, end - first);
    tile(seats, grid, cells, first, middle, sizes);
    tile(seats, grid, cells, middle, end, sizes);
}

bindmap_status_t bm_seats_tile(const struct bm_seats *seats, const struct bm_grid *grid, int *cells)
{
    int *sizes = calloc((size_t) seats->count, sizeof *sizes);
    if (!sizes)
        return bm_fail_memory();
    tile(seats, grid, cells, 0, seats->count, sizes);
    free(sizes);
    return BINDMAP_OK;
}
