/* Find the Cartesian grid that best explains the traffic between ranks.
 *
 * A grid corresponds to a chain of strides from 1 to the number of ranks, each a divisor of the
 * next: 1, 8, 32, 64 is the grid 2x4x8. Two consecutive strides define one axis. Its neighbours
 * differ by the smaller stride, and lie in the same block, a run of ranks as long as the larger
 * stride. The bytes between such neighbours do not depend on the other axes, so the best chain is a
 * longest path through the divisors, which dynamic programming finds.
 *
 * A second pass over the traffic then finds each axis's weight, whether it is periodic, and how
 * well the grid fits. */
#include "order/recognise.h"

#include <stdlib.h>

#include "util/error.h"

/* No number up to BM_MAX_ORDER_RANKS has more divisors than this. */
#define MAX_DIVISORS 320

struct histogram {
    int count; /* of the divisors of the number of ranks */
    int divisor[MAX_DIVISORS];
    /* The bytes between ranks that differ by a divisor. The first index is that stride's position
     * in divisor. The second is the position of the largest block size that has a boundary between
     * the two ranks. */
    int64_t by_stride_and_block[MAX_DIVISORS][MAX_DIVISORS];
    struct {
        int64_t bytes;
        int divisor; /* the offset's position in divisor plus one; 0 if it is no divisor */
    } offset[];      /* by the difference between two ranks */
};

static int gcd(int a, int b)
{
    return b ? gcd(b, a % b) : a;
}

static void count_bytes(const struct bm_graph *graph, struct histogram *histogram)
{
    for (int number = 1; number <= graph->count; number++) {
        if (graph->count % number == 0) {
            histogram->divisor[histogram->count++] = number;
            histogram->offset[number].divisor = histogram->count;
        }
    }
    for (int rank = 0; rank < graph->count; rank++) {
        BM_FOR_EDGES (edge, graph, rank) {
            int offset = edge->peer - rank;
            if (offset < 0)
                continue;
            histogram->offset[offset].bytes += edge->bytes;
            if (!histogram->offset[offset].divisor)
                continue;
            int block = gcd(graph->count, edge->peer - edge->peer % offset);
            histogram->by_stride_and_block[histogram->offset[offset].divisor - 1]
                                          [histogram->offset[block].divisor - 1] += edge->bytes;
        }
    }
}

/* Return the bytes between neighbours along the axis whose stride is divisor[inner] and whose block
 * size is divisor[outer]. They include the bytes between the two ends of a periodic axis. */
static int64_t axis_bytes(const struct histogram *histogram, int inner, int outer)
{
    int stride = histogram->divisor[inner], block = histogram->divisor[outer];
    int64_t bytes = block > 2 * stride ? histogram->offset[block - stride].bytes : 0;
    for (int i = 0; i < histogram->count; i++)
        if (histogram->divisor[i] % block != 0)
            bytes += histogram->by_stride_and_block[inner][i];
    return bytes;
}

/* Return the grid whose axes explain the most bytes, and on a tie the one with the fewest axes.
 * best[i] is the best chain from 1 to divisor[i]. */
static struct bm_grid best_chain(const struct histogram *histogram)
{
    struct chain {
        int64_t bytes;
        int axes, inner;
    } best[MAX_DIVISORS] = {{0}};
    for (int outer = 1; outer < histogram->count; outer++) {
        for (int inner = 0; inner < outer; inner++) {
            if (histogram->divisor[outer] % histogram->divisor[inner] != 0)
                continue;
            struct chain chain = {best[inner].bytes + axis_bytes(histogram, inner, outer),
                                  best[inner].axes + 1, inner};
            if (inner == 0 || chain.bytes > best[outer].bytes ||
                (chain.bytes == best[outer].bytes && chain.axes < best[outer].axes))
                best[outer] = chain;
        }
    }
    struct bm_grid grid = BM_GRID_POINT;
    for (int at = histogram->count - 1; at > 0; at = best[at].inner)
        bm_grid_extend(&grid, histogram->divisor[at] / histogram->divisor[best[at].inner], false,
                       BM_MAX_ORDER_RANKS);
    return grid;
}

struct traffic_sums {
    double all, near; /* the bytes of all pairs, and of neighbours, diagonal ones included */
    struct {
        double crossing; /* between neighbours that differ on this axis, also diagonally */
        /* Over the neighbours that differ only on this axis: the sum of their bytes, and the sum of
         * the squares. */
        double faces, squares;
        double wrapping; /* the part of faces that is between the axis's two ends */
    } axis[BM_MAX_AXES];
};

/* Add the bytes between two cells to sums. The cells are neighbours if they differ on at most three
 * axes, by one step on each. Diagonal neighbours do not count if one of those axes is shorter than
 * 4: all cells of such an axis are one step apart, so being neighbours there proves nothing. */
static void measure_pair(const struct bm_grid *grid, int cell, int other, double bytes,
                         struct traffic_sums *sums)
{
    int crossed[BM_MAX_AXES], count = 0, step = 0;
    bool has_short = false;
    sums->all += bytes;
    for (int a = 0; a < grid->axis_count; a++) {
        const struct bm_axis *axis = &grid->axis[a];
        int distance = abs(bm_axis_coordinate(axis, cell) - bm_axis_coordinate(axis, other));
        if (distance > 1 && distance < axis->length - 1)
            return;
        if (distance == 0)
            continue;
        crossed[count++] = a;
        step = distance;
        has_short |= axis->length < 4;
    }
    if (count > 3 || (count > 1 && has_short))
        return;
    sums->near += bytes;
    for (int i = 0; i < count; i++)
        sums->axis[crossed[i]].crossing += bytes;
    if (count == 1) {
        sums->axis[crossed[0]].faces += bytes;
        sums->axis[crossed[0]].squares += bytes * bytes;
        sums->axis[crossed[0]].wrapping += step > 1 ? bytes : 0;
    }
}

/* Set the weight and is_periodic of each axis, and return how well grid fits the traffic. */
static enum bm_grid_fit weigh_axes(const struct bm_graph *graph, struct bm_grid *grid)
{
    struct traffic_sums sums = {0};
    for (int rank = 0; rank < graph->count; rank++)
        BM_FOR_EDGES (edge, graph, rank)
            if (edge->peer > rank)
                measure_pair(grid, rank, edge->peer, (double) edge->bytes, &sums);

    bool is_even = true;
    double all_faces = 0;
    for (int a = 0; a < grid->axis_count; a++) {
        struct bm_axis *axis = &grid->axis[a];
        double faces = sums.axis[a].faces;
        /* On a periodic axis, 1 / length of the bytes wrap around. More than half of that
         * suffices. */
        axis->is_periodic = 2 * sums.axis[a].wrapping * axis->length > faces;
        double pairs = (double) grid->size / axis->length * (axis->length - !axis->is_periodic);
        axis->weight = sums.axis[a].crossing / pairs;
        /* The pairs are even if the standard deviation of their bytes is at most a tenth of the
         * mean. */
        is_even &= pairs * sums.axis[a].squares <= 1.01 * faces * faces;
        all_faces += faces;
    }
    if (sums.near < 0.75 * sums.all || all_faces <= 0.1 * sums.all)
        return BM_FIT_NONE;
    return is_even && sums.near >= 0.99 * sums.all ? BM_FIT_EXACT : BM_FIT_ROUGH;
}

bindmap_status_t bm_grid_recognise(const struct bm_graph *graph, struct bm_grid *grid,
                                   enum bm_grid_fit *fit)
{
    struct histogram *histogram =
        calloc(1, sizeof *histogram + ((size_t) graph->count + 1) * sizeof *histogram->offset);
    if (!histogram)
        return bm_fail_memory();
    count_bytes(graph, histogram);
    *grid = best_chain(histogram);
    free(histogram);
    *fit = weigh_axes(graph, grid);
    return BINDMAP_OK;
}
