/* A grid is a chain of strides from 1 to the number of ranks, each a divisor of the next. Each link
 * of the chain explains some bytes whatever the others are, so the best chain is a longest path. */
#include "order/recognise.h"

#include <stdlib.h>

#include "util/error.h"

/* No number up to BM_MAX_ORDER_RANKS has more. */
#define MAX_DIVISORS 320

struct tally {
    int count;
    int divisor[MAX_DIVISORS];
    /* The bytes from a rank to the one a stride further on: by that stride, and by the largest
     * block whose end lies between the two. */
    int64_t stepping[MAX_DIVISORS][MAX_DIVISORS];
    struct {
        int64_t bytes;
        int divisor; /* its position plus one, or 0 */
    } offset[];
};

static int gcd(int a, int b)
{
    return b ? gcd(b, a % b) : a;
}

static void count_bytes(const struct bm_graph *graph, struct tally *tally)
{
    for (int number = 1; number <= graph->count; number++) {
        if (graph->count % number == 0) {
            tally->divisor[tally->count++] = number;
            tally->offset[number].divisor = tally->count;
        }
    }
    for (int rank = 0; rank < graph->count; rank++) {
        BM_FOR_EDGES (edge, graph, rank) {
            int offset = edge->peer - rank;
            if (offset < 0)
                continue;
            tally->offset[offset].bytes += edge->bytes;
            if (!tally->offset[offset].divisor)
                continue;
            int block = gcd(graph->count, edge->peer - edge->peer % offset);
            tally->stepping[tally->offset[offset].divisor - 1][tally->offset[block].divisor - 1] +=
                edge->bytes;
        }
    }
}

/* The bytes along an axis with the stride at position inner, in blocks of that at outer. */
static int64_t explained(const struct tally *tally, int inner, int outer)
{
    int stride = tally->divisor[inner], block = tally->divisor[outer];
    int64_t bytes = block > 2 * stride ? tally->offset[block - stride].bytes : 0;
    for (int i = 0; i < tally->count; i++)
        if (tally->divisor[i] % block != 0)
            bytes += tally->stepping[inner][i];
    return bytes;
}

/* Of chains that explain as much, that with the fewest axes. */
static struct bm_grid best_chain(const struct tally *tally)
{
    struct link {
        int64_t bytes;
        int axes, inner;
    } best[MAX_DIVISORS] = {{0}};
    for (int outer = 1; outer < tally->count; outer++) {
        for (int inner = 0; inner < outer; inner++) {
            if (tally->divisor[outer] % tally->divisor[inner] != 0)
                continue;
            struct link link = {best[inner].bytes + explained(tally, inner, outer),
                                best[inner].axes + 1, inner};
            if (inner == 0 || link.bytes > best[outer].bytes ||
                (link.bytes == best[outer].bytes && link.axes < best[outer].axes))
                best[outer] = link;
        }
    }
    struct bm_grid grid = BM_GRID_POINT;
    for (int at = tally->count - 1; at > 0; at = best[at].inner)
        bm_grid_extend(&grid, tally->divisor[at] / tally->divisor[best[at].inner], false,
                       BM_MAX_ORDER_RANKS);
    return grid;
}

struct measures {
    double all, near;
    struct {
        double crossing;       /* with the diagonals */
        double faces, squares; /* the sum of each pair's bytes, and of their squares */
        double wrapping;       /* the part of faces that is between the ends */
    } axis[BM_MAX_AXES];
};

/* On short axes any two cells are diagonal neighbours, which says nothing. */
static void measure_pair(const struct bm_grid *grid, int cell, int other, double bytes,
                         struct measures *measures)
{
    int crossed[BM_MAX_AXES], count = 0, step = 0;
    bool has_short = false;
    measures->all += bytes;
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
    measures->near += bytes;
    for (int i = 0; i < count; i++)
        measures->axis[crossed[i]].crossing += bytes;
    if (count == 1) {
        measures->axis[crossed[0]].faces += bytes;
        measures->axis[crossed[0]].squares += bytes * bytes;
        measures->axis[crossed[0]].wrapping += step > 1 ? bytes : 0;
    }
}

static enum bm_grid_fit weigh_axes(const struct bm_graph *graph, struct bm_grid *grid)
{
    struct measures measures = {0};
    for (int rank = 0; rank < graph->count; rank++)
        BM_FOR_EDGES (edge, graph, rank)
            if (edge->peer > rank)
                measure_pair(grid, rank, edge->peer, (double) edge->bytes, &measures);

    bool is_even = true;
    double all_faces = 0;
    for (int a = 0; a < grid->axis_count; a++) {
        struct bm_axis *axis = &grid->axis[a];
        double faces = measures.axis[a].faces;
        axis->is_periodic = 2 * measures.axis[a].wrapping * axis->length > faces;
        double pairs = (double) grid->size / axis->length * (axis->length - !axis->is_periodic);
        axis->weight = measures.axis[a].crossing / pairs;
        /* A standard deviation of a tenth of the mean. */
        is_even &= pairs * measures.axis[a].squares <= 1.01 * faces * faces;
        all_faces += faces;
    }
    if (measures.near < 0.75 * measures.all || all_faces <= 0.1 * measures.all)
        return BM_FIT_NONE;
    return is_even && measures.near >= 0.99 * measures.all ? BM_FIT_EXACT : BM_FIT_ROUGH;
}

bindmap_status_t bm_grid_recognise(const struct bm_graph *graph, struct bm_grid *grid,
                                   enum bm_grid_fit *fit)
{
    struct tally *tally =
        calloc(1, sizeof *tally + ((size_t) graph->count + 1) * sizeof *tally->offset);
    if (!tally)
        return bm_fail_memory();
    count_bytes(graph, tally);
    *grid = best_chain(tally);
    free(tally);
    *fit = weigh_axes(graph, grid);
    return BINDMAP_OK;
}
