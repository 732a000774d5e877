/* A Cartesian grid. Its cells are numbered as MPI_Cart_create numbers ranks: the last axis runs
 * fastest. */
#ifndef BM_ORDER_GRID_H
#define BM_ORDER_GRID_H

#include <stdbool.h>

/* Axes of length 1 are left out, so a grid of at most INT_MAX cells has no more axes than this. */
#define BM_MAX_AXES 30

struct bm_axis {
    int length;
    int stride;       /* the difference between the numbers of two neighbouring cells */
    bool is_periodic; /* if the length is 2, its two cells are then neighbours twice */
    double weight;    /* the traffic between two neighbours */
};

struct bm_grid {
    int size;
    int axis_count;
    struct bm_axis axis[BM_MAX_AXES];
};

/* A grid of one cell and no axes, from which bm_grid_extend builds any other. */
#define BM_GRID_POINT ((struct bm_grid){.size = 1})

/* Append an axis, which becomes the fastest. Returns false if length is not positive, or if the
 * grid would have more than most cells. */
bool bm_grid_extend(struct bm_grid *grid, int length, bool is_periodic, int most);

static inline int bm_axis_coordinate(const struct bm_axis *axis, int cell)
{
    return cell / axis->stride % axis->length;
}

/* The cell that follows cell along axis, or -1. */
static inline int bm_axis_next(const struct bm_axis *axis, int cell)
{
    if (bm_axis_coordinate(axis, cell) < axis->length - 1)
        return cell + axis->stride;
    return axis->is_periodic ? cell - (axis->length - 1) * axis->stride : -1;
}

#endif
