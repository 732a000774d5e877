/* Choose a tiling of a grid, and convert between cells and positions on its path. tiling.h
 * describes the path.
 *
 * The search tries each axis as the direction of the strips, and each number of intervals on the
 * other axes. It abandons a branch once the cut between its strips is already too large. If the
 * tiles are boxes, a formula gives the exact cut. Otherwise the formula is an estimate: the best
 * such tilings go on a shortlist, and their cuts are then counted cell by cell. */
#include "order/tiling.h"

#include <math.h>
#include <stdint.h>

#define SHORTLIST 16
#define MARGIN 1.25 /* the factor by which an estimated cut may be too high */

/* ---- The path ---- */

struct interval {
    int number, start, width;
};

/* An axis of this length is divided into count intervals, whose widths differ by at most one.
 * Return the interval that holds coordinate x. */
static struct interval interval_at(int x, int length, int count)
{
    int64_t number = ((int64_t) (x + 1) * count - 1) / length;
    int start = (int) (number * length / count);
    return (struct interval){(int) number, start, (int) ((number + 1) * length / count) - start};
}

/* Cutting the grid along one axis after another gives slabs, and finally strips. The path crosses
 * every second slab or strip backwards, so that it continues where it left the one before. Return
 * coordinate x, mirrored if slab, the number of that slab or strip, is odd. */
static int mirror_if_odd(const struct bm_axis *axis, int x, int slab)
{
    return slab % 2 ? axis->length - 1 - x : x;
}

/* Write to x the coordinates of the cell at position. The first loop finds the strip, one axis at a
 * time. The rest finds the layer in the strip, and then the cell in the layer. */
static void path_to_point(const struct bm_grid *grid, const struct bm_tiling *tiling, int position,
                          int *x)
{
    struct interval intervals[BM_MAX_AXES];
    int slabs[BM_MAX_AXES];
    int volume = grid->size, strip = 0;
    for (int a = 0; a < grid->axis_count; a++) {
        if (a == tiling->along)
            continue;
        int slice = volume / grid->axis[a].length;
        intervals[a] = interval_at(position / slice, grid->axis[a].length, tiling->intervals[a]);
        position -= intervals[a].start * slice;
        volume = intervals[a].width * slice;
        slabs[a] = strip;
        strip = strip * tiling->intervals[a] + intervals[a].number;
    }
    int unit = volume / grid->axis[tiling->along].length;
    x[tiling->along] = mirror_if_odd(&grid->axis[tiling->along], position / unit, strip);
    for (int a = 0; a < grid->axis_count; a++) {
        if (a == tiling->along)
            continue;
        position %= unit;
        unit /= intervals[a].width;
        x[a] = mirror_if_odd(&grid->axis[a], intervals[a].start + position / unit, slabs[a]);
    }
}

/* The inverse of path_to_point: return the position of the cell with coordinates x. */
static int point_to_path(const struct bm_grid *grid, const struct bm_tiling *tiling, const int *x)
{
    int volume = grid->size, strip = 0, position = 0, in_layer = 0, layer_size = 1;
    for (int a = 0; a < grid->axis_count; a++) {
        if (a == tiling->along)
            continue;
        int slice = volume / grid->axis[a].length, at = mirror_if_odd(&grid->axis[a], x[a], strip);
        struct interval interval = interval_at(at, grid->axis[a].length, tiling->intervals[a]);
        position += interval.start * slice;
        volume = interval.width * slice;
        strip = strip * tiling->intervals[a] + interval.number;
        in_layer = in_layer * interval.width + at - interval.start;
        layer_size *= interval.width;
    }
    return position +
           mirror_if_odd(&grid->axis[tiling->along], x[tiling->along], strip) * layer_size +
           in_layer;
}

int bm_tiling_cell(const struct bm_grid *grid, const struct bm_tiling *tiling, int position)
{
    int x[BM_MAX_AXES], cell = 0;
    path_to_point(grid, tiling, position, x);
    for (int a = 0; a < grid->axis_count; a++)
        cell += x[a] * grid->axis[a].stride;
    return cell;
}

/* The cell at position belongs to the node that has the positions from first up to end. Return the
 * weight between that cell and its next neighbour on each axis, where that is on another node. */
static double cut_at(const struct bm_grid *grid, const struct bm_tiling *tiling, int position,
                     int first, int end)
{
    int x[BM_MAX_AXES];
    double cut = 0;
    path_to_point(grid, tiling, position, x);
    for (int a = 0; a < grid->axis_count; a++) {
        const struct bm_axis *axis = &grid->axis[a];
        int own = x[a];
        if (own + 1 == axis->length && !axis->is_periodic)
            continue;
        x[a] = own + 1 == axis->length ? 0 : own + 1;
        int neighbour = point_to_path(grid, tiling, x);
        x[a] = own;
        if (neighbour < first || neighbour >= end)
            cut += axis->weight;
    }
    return cut;
}

static double count_cut(const struct bm_grid *grid, const struct bm_tiling *tiling,
                        const struct bm_node_sizes *nodes)
{
    double cut = 0;
    for (int node = 0, first = 0; node < nodes->count; node++) {
        int end = first + nodes->size(nodes->context, node);
        for (int position = first; position < end; position++)
            cut += cut_at(grid, tiling, position, first, end);
        first = end;
    }
    return cut;
}

/* ---- The choice ---- */

struct search {
    const struct bm_grid *grid;
    int node_count;
    int common_size;                           /* of all nodes but the last, or 0 if they differ */
    struct bm_tiling tiling;                   /* the one that is being tried */
    struct bm_tiling best;                     /* of the tilings whose exact cut is known */
    int kept;                                  /* the length of the shortlist */
    struct bm_tiling shortlist[SHORTLIST + 1]; /* tilings with an estimated cut, lowest first */
};

/* Return the weight that is cut by dividing axis into intervals, across the whole grid. */
static double cut_across(const struct bm_grid *grid, const struct bm_axis *axis, int intervals)
{
    int faces = intervals - 1 + (axis->is_periodic && intervals > 1);
    return axis->weight * faces * grid->size / axis->length;
}

/* Estimate the weight that is cut inside the strips, where one node's run ends and the next begins.
 * Each such end cuts the area of one layer, and a step more if it falls in the middle of a layer.
 * Set *has_boxes to whether all tiles are boxes, in which case the result is exact. */
static double estimate_inside(const struct search *search, int strips, bool *has_boxes)
{
    const struct bm_grid *grid = search->grid;
    const struct bm_axis *along = &grid->axis[search->tiling.along];
    double layer = (double) grid->size / along->length / strips, rest = layer, step = 0;
    bool is_even = search->common_size > 0;
    for (int a = 0; a < grid->axis_count; a++) {
        int length = grid->axis[a].length, intervals = search->tiling.intervals[a];
        if (a == search->tiling.along)
            continue;
        is_even &= length % intervals == 0;
        rest *= (double) intervals / length;
        step += grid->axis[a].weight * rest * (1 - (double) intervals / length);
    }
    int volume = grid->size / strips;
    bool ends_at_layers = is_even && search->common_size % (volume / along->length) == 0;
    bool ends_at_turns = is_even && volume % search->common_size == 0;
    *has_boxes = ends_at_layers && ends_at_turns;
    int ends = search->node_count - (ends_at_turns ? strips : 1);
    double wrap = along->is_periodic && ends > 0 ? along->weight * layer * strips : 0;
    return ends * (along->weight * layer + (ends_at_layers ? 0 : step)) + wrap;
}

/* Rate search->tiling, of which cut_between is the weight between strips. If it is good enough, it
 * becomes the best (boxes) or joins the shortlist (other tiles). */
static void consider(struct search *search, int strips, double cut_between)
{
    bool has_boxes;
    double cut = search->tiling.cut = cut_between + estimate_inside(search, strips, &has_boxes);
    search->tiling.has_boxes = has_boxes;
    if (cut >= search->best.cut * (has_boxes ? 1 : MARGIN))
        return;
    if (has_boxes) {
        search->best = search->tiling;
        return;
    }
    int at = search->kept;
    for (; at > 0 && search->shortlist[at - 1].cut > cut; at--)
        search->shortlist[at] = search->shortlist[at - 1];
    search->shortlist[at] = search->tiling;
    search->kept += search->kept < SHORTLIST;
}

/* Try each number of intervals for axis a and the axes after it. strips and cut are the number of
 * strips and the weight between them so far. On average a node must hold at least one layer of a
 * strip, and at most a whole strip. */
static void try_intervals(struct search *search, int a, int strips, double cut)
{
    const struct bm_grid *grid = search->grid;
    if (a == grid->axis_count) {
        if ((int64_t) strips * grid->axis[search->tiling.along].length >= search->node_count)
            consider(search, strips, cut);
        return;
    }
    int most = a == search->tiling.along ? 1 : grid->axis[a].length;
    for (int intervals = 1; intervals <= most && intervals <= search->node_count / strips;
         intervals++) {
        double more = cut + cut_across(grid, &grid->axis[a], intervals);
        if (more >= search->best.cut ||
            (search->kept == SHORTLIST && more >= search->shortlist[SHORTLIST - 1].cut * MARGIN))
            break;
        search->tiling.intervals[a] = intervals;
        try_intervals(search, a + 1, strips * intervals, more);
    }
}

struct bm_tiling bm_tiling_choose(const struct bm_grid *grid, const struct bm_node_sizes *nodes,
                                  int effort)
{
    struct search search = {grid, nodes->count, .common_size = nodes->size(nodes->context, 0),
                            .best.cut = INFINITY};
    for (int node = 1; node < nodes->count - 1; node++)
        if (nodes->size(nodes->context, node) != search.common_size)
            search.common_size = 0;
    for (int a = 0; a < grid->axis_count; a++) {
        search.tiling.along = a;
        try_intervals(&search, 0, 1, 0);
    }

    for (int i = 0; i < search.kept && search.shortlist[i].cut < search.best.cut * MARGIN &&
                    (i == 0 || i < effort / grid->size);
         i++) {
        struct bm_tiling *tiling = &search.shortlist[i];
        if ((tiling->cut = count_cut(grid, tiling, nodes)) < search.best.cut)
            search.best = *tiling;
    }
    return search.best;
}
