/* Build a Cartesian grid, one axis at a time. */
#include "order/grid.h"

bool bm_grid_extend(struct bm_grid *grid, int length, bool is_periodic, int most)
{
    if (length < 1 || length > most / grid->size)
        return false;
    if (length == 1)
        return true;
    for (int a = 0; a < grid->axis_count; a++)
        grid->axis[a].stride *= length;
    grid->axis[grid->axis_count++] = (struct bm_axis){length, 1, is_periodic, 1};
    grid->size *= length;
    return true;
}
