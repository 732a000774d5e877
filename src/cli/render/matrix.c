/* Draws a profile's traffic as an SVG matrix, with a row for each sender and a column for each
 * receiver. The ranks are sorted by node, so a node is a square on the diagonal, and all that lies
 * outside those squares crosses the network. */
#include "cli/render/matrix.h"

#include <math.h>
#include <stdlib.h>

#include "cli/group/pairs.h"
#include "cli/render/phrases.h"
#include "report/profile.h"
#include "util/error.h"

#define LEFT 100 /* room for the nodes' names and the ranks */
#define TOP 24   /* room for the ranks above the matrix */
#define SIDE 576 /* the largest width and height of the matrix */
#define LARGEST_CELL 72
#define MAX_CELLS 144 /* along a side; past that, a cell holds several ranks */
#define LINE 14       /* the room that a label needs */
#define SHADES 5      /* each shade stands for a quarter of the bytes of the one before */

/* Blue for traffic within a node and orange for traffic between nodes, darkest first. */
static const char *const colours[2][SHADES] = {
    {"#1e3a8a", "#2563eb", "#60a5fa", "#a8cdfb", "#d6e7fd"},
    {"#9a3412", "#ea580c", "#fb923c", "#fdc596", "#fee5cc"},
};

struct cell {
    double bytes[2]; /* within a node, and between nodes */
};

struct matrix {
    FILE *out;
    const bindmap_t *map;
    int *start; /* by node: the position of its first rank; one more entry marks the end */
    int ranks_per_cell;
    int count; /* cells along a side */
    int size;  /* the width of a cell */
    struct cell *cells;
    double max_bytes; /* of any cell */
};

/* The index of rank when the ranks are sorted by node. */
static int position_of(const struct matrix *matrix, int rank)
{
    return matrix->start[bindmap_node(matrix->map, rank)] + bindmap_local_rank(matrix->map, rank);
}

static double offset_of(const struct matrix *matrix, int position)
{
    return (double) position * matrix->size / matrix->ranks_per_cell;
}

/* Choose how many ranks a cell spans. Cells should not straddle nodes, unless avoiding that would
 * double their size. */
static int choose_ranks_per_cell(int ranks, int node_size)
{
    int least = (ranks + MAX_CELLS - 1) / MAX_CELLS;
    for (int each = least; each < 2 * least; each++)
        if (node_size % each == 0 || each % node_size == 0)
            return each;
    return least;
}

static void add_peers(struct matrix *matrix, const struct bm_profile *profile)
{
    for (int from = 0; from < profile->rank_count; from++) {
        int row = position_of(matrix, from) / matrix->ranks_per_cell;
        for (int i = 0; i < profile->ranks[from].peer_count; i++) {
            const struct bm_profile_peer *peer = &profile->ranks[from].peers[i];
            struct cell *cell = &matrix->cells[row * matrix->count + position_of(matrix, peer->to) /
                                                                         matrix->ranks_per_cell];
            cell->bytes[bindmap_node(matrix->map, from) != bindmap_node(matrix->map, peer->to)] +=
                (double) peer->bytes;
        }
    }
}

/* The first index of a site is the number of its row and column. */
static struct cell *cell_of(const struct matrix *matrix, const struct cli_site_traffic *traffic)
{
    return &matrix->cells[traffic->from->index[0] * matrix->count + traffic->to->index[0]];
}

static void add_as_between_nodes(const struct cli_site_traffic *traffic, void *matrix)
{
    if (traffic->from)
        cell_of(matrix, traffic)->bytes[1] += traffic->bytes;
}

static void move_into_node(const struct cli_site_traffic *traffic, void *matrix)
{
    if (!traffic->from)
        return;
    cell_of(matrix, traffic)->bytes[0] += traffic->bytes;
    cell_of(matrix, traffic)->bytes[1] -= traffic->bytes;
}

/* Only pairs on one node are visited. So a first pass puts all ranks on node 0, which gives each
 * cell its total, and a second pass with the true nodes finds the part that stays within them. */
static bindmap_status_t add_groups(struct matrix *matrix, const struct bm_profile *profile)
{
    struct cli_site *sites = calloc((size_t) profile->rank_count, sizeof *sites);
    if (!sites)
        return bm_fail_memory();
    for (int rank = 0; rank < profile->rank_count; rank++)
        sites[rank].index[0] = position_of(matrix, rank) / matrix->ranks_per_cell;
    bindmap_status_t status =
        cli_visit_group_traffic(profile, 0, sites, add_as_between_nodes, matrix);
    for (int rank = 0; rank < profile->rank_count; rank++)
        sites[rank].node = bindmap_node(matrix->map, rank);
    if (status == BINDMAP_OK)
        status = cli_visit_group_traffic(profile, 0, sites, move_into_node, matrix);
    free(sites);
    return status;
}

static bindmap_status_t add_up(struct matrix *matrix, const struct bm_profile *profile)
{
    add_peers(matrix, profile);
    bindmap_status_t status = add_groups(matrix, profile);
    for (int i = 0; i < matrix->count * matrix->count; i++)
        matrix->max_bytes =
            fmax(matrix->max_bytes, matrix->cells[i].bytes[0] + matrix->cells[i].bytes[1]);
    return status;
}

static int shade_of(const struct matrix *matrix, double bytes)
{
    return (int) fmin(SHADES - 1, log2(matrix->max_bytes / bytes) / 2);
}

/* Return the colour of a cell, or NULL if it has no traffic. */
static const char *colour_of(const struct matrix *matrix, const struct cell *cell)
{
    double bytes = cell->bytes[0] + cell->bytes[1];
    return bytes > 0 ? colours[cell->bytes[1] >= cell->bytes[0]][shade_of(matrix, bytes)] : NULL;
}

/* Draw one row. Adjacent cells of one colour become one rectangle, and large cells also show their
 * bytes as text. */
static void put_row(const struct matrix *matrix, int row)
{
    const struct cell *cells = &matrix->cells[row * matrix->count];
    int size = matrix->size;
    for (int first = 0, end = 1; first < matrix->count; first = end++) {
        const char *colour = colour_of(matrix, &cells[first]);
        while (end < matrix->count && colour_of(matrix, &cells[end]) == colour)
            end++;
        if (colour)
            fprintf(matrix->out,
                    "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n",
                    first * size, row * size, (end - first) * size, size, colour);
    }
    for (int column = 0; column < matrix->count && size >= 56; column++) {
        double bytes = cells[column].bytes[0] + cells[column].bytes[1];
        if (bytes > 0)
            cli_put_text(matrix->out, column * size + size / 2, row * size + size / 2 + 4, 11,
                         shade_of(matrix, bytes) < 2 ? "#ffffff" : INK, CENTRED,
                         cli_bytes_phrase(bytes).text);
    }
}

/* Each node gets a frame if it is large enough to see, and a name where there is room. */
static void put_nodes(const struct matrix *matrix, int names_end)
{
    double next_free = -LINE;
    for (int node = 0; node < bindmap_node_count(matrix->map); node++) {
        double top = offset_of(matrix, matrix->start[node]);
        double side = offset_of(matrix, matrix->start[node + 1]) - top, middle = top + side / 2;
        if (side >= 6)
            fprintf(matrix->out,
                    "<rect class=\"node\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                    "fill=\"none\" stroke=\"" INK "\" stroke-width=\"%s\"/>\n",
                    top, top, side, side,
                    side < 16   ? "0.5"
                    : side < 48 ? "1"
                                : "2");
        if (middle < next_free)
            continue;
        next_free = middle + LINE;
        struct cli_phrase name = {""};
        cli_append(&name, "%.*s", (LEFT + names_end) / 6, bindmap_node_name(matrix->map, node));
        fprintf(matrix->out, "<path d=\"M%d %.1fv%.1f\" stroke=\"" GREY "\" stroke-width=\"2\"/>\n",
                names_end + 5, top + (side > 4), fmax(1, side - 2 * (side > 4)));
        cli_put_text(matrix->out, names_end, (int) middle + 4, 11, INK, " text-anchor=\"end\"",
                     name.text);
    }
}

/* Label the axes with every rank if there is room. Otherwise label only as many nodes' first ranks
 * as fit or, in a job of one node, as many ranks. */
static void put_ranks(const struct matrix *matrix, bool has_room)
{
    double next_free = 0;
    for (int node = 0; node < bindmap_node_count(matrix->map); node++) {
        for (int local = 0; local < bindmap_node_size(matrix->map, node); local++) {
            double at = offset_of(matrix, matrix->start[node] + local);
            if (!has_room && (at < next_free || (local > 0 && bindmap_node_count(matrix->map) > 1)))
                continue;
            char rank[16];
            next_free = at + 3 * LINE;
            snprintf(rank, sizeof rank, "%d", bm_map_node_rank(matrix->map, node, local));
            int middle = (int) at + matrix->size / 2;
            cli_put_text(matrix->out, middle, -7, 10, GREY, CENTRED, rank);
            if (has_room)
                cli_put_text(matrix->out, -5, middle + 4, 10, GREY, " text-anchor=\"end\"", rank);
            else
                fprintf(matrix->out, "<path d=\"M%d -4v4\" stroke=\"" GREY "\"/>\n", middle);
        }
    }
}

static void put_key(struct cli_canvas *canvas, double max_bytes)
{
    static const char *const meanings[] = {"within a node", "between nodes"};
    const int width = 72;
    for (int kind = 0; kind < 2; kind++, canvas->y += LINE + 2) {
        cli_put_text(canvas->out, LEFT - 8, canvas->y + 11, 11, INK, " text-anchor=\"end\"",
                     meanings[kind]);
        for (int shade = 0; shade < SHADES; shade++)
            fprintf(canvas->out,
                    "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n",
                    LEFT + shade * width, canvas->y, width, LINE, colours[kind][shade]);
    }
    for (int shade = 0; shade < SHADES; shade++)
        cli_put_text(canvas->out, LEFT + shade * width, canvas->y + 10, 10, GREY, CENTRED,
                     cli_bytes_phrase(ldexp(max_bytes, -2 * shade)).text);
    cli_put_text(canvas->out, LEFT + SHADES * width, canvas->y + 10, 10, GREY, CENTRED, "0");
    canvas->y += LINE;
}

static void put_all(struct cli_canvas *canvas, const struct matrix *matrix)
{
    struct cli_phrase about = {"Rows send to columns. Ranks are in order of their nodes, which lie "
                               "along the diagonal."};
    if (matrix->ranks_per_cell > 1)
        cli_append(&about,
                   " A cell is the sum of %d by %d ranks, and has the colour of most of it.",
                   matrix->ranks_per_cell, matrix->ranks_per_cell);
    canvas->y += 16;
    cli_put_paragraph(canvas, 0, 14, INK, BOLD, "Traffic");
    cli_put_paragraph(canvas, 0, 12, GREY, "",
                      matrix->max_bytes > 0 ? about.text : "No rank sent bytes to a peer.");
    if (matrix->max_bytes == 0)
        return;

    int side = matrix->count * matrix->size;
    bool has_room = matrix->ranks_per_cell == 1 && matrix->size >= LINE;
    fprintf(canvas->out, "<g id=\"traffic\" transform=\"translate(%d %d)\">\n", LEFT,
            canvas->y + TOP);
    fputs("<g shape-rendering=\"crispEdges\">\n", canvas->out);
    for (int row = 0; row < matrix->count; row++)
        put_row(matrix, row);
    fprintf(canvas->out,
            "</g>\n<rect width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#c5ccd6\"/>\n", side,
            side);
    put_nodes(matrix, has_room ? -28 : -10);
    put_ranks(matrix, has_room);
    fputs("</g>\n", canvas->out);
    canvas->y += TOP + side + LINE;
    put_key(canvas, matrix->max_bytes);
}

bindmap_status_t cli_put_matrix(struct cli_canvas *canvas, const struct bm_report *report)
{
    const bindmap_t *map = report->placement.map;
    int ranks = bindmap_size(map), nodes = bindmap_node_count(map);
    struct matrix matrix = {canvas->out, map, calloc((size_t) nodes + 1, sizeof *matrix.start),
                            .ranks_per_cell =
                                choose_ranks_per_cell(ranks, bindmap_node_size(map, 0))};
    matrix.count = (ranks + matrix.ranks_per_cell - 1) / matrix.ranks_per_cell;
    matrix.size = SIDE / matrix.count < LARGEST_CELL ? SIDE / matrix.count : LARGEST_CELL;
    matrix.cells = calloc((size_t) matrix.count * (size_t) matrix.count, sizeof *matrix.cells);
    bindmap_status_t status = matrix.start && matrix.cells ? BINDMAP_OK : bm_fail_memory();
    if (matrix.start && matrix.cells) {
        for (int node = 0; node < nodes; node++)
            matrix.start[node + 1] = matrix.start[node] + bindmap_node_size(map, node);
        status = add_up(&matrix, report->profile);
        put_all(canvas, &matrix);
    }
    free(matrix.start);
    free(matrix.cells);
    return status;
}
