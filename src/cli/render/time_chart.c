/* Draws a column for each rank, divided into its useful, idle, queued and MPI time. In a large job
 * a column is the mean of several ranks. A whisker then shows the one that was longest outside MPI,
 * since a single slow rank holds up the job and would vanish in the mean. */
#include "cli/render/time_chart.h"

#include <math.h>
#include <string.h>

#include "cli/render/answer/shares.h"

#define LEFT 44 /* room for the percentages */
#define WIDTH 624
#define HEIGHT 160
#define WIDEST_COLUMN 78
#define MAX_COLUMNS (WIDTH / 3)
#define LABEL_WIDTH 30 /* a column that is this wide has its figures written in it */

/* From the bottom up. */
enum part {
    USEFUL,
    IDLE,
    QUEUED,
    IN_MPI,
    PARTS
};

/* These can be told apart without seeing red and green. */
static const struct {
    const char *name, *fill, *ink;
} looks[PARTS] = {
    [USEFUL] = {"useful", "#2a9d8f", "#ffffff"},
    [IDLE] = {"asleep outside MPI", "#d1d5db", INK},
    [QUEUED] = {"queued for a CPU", "#9d174d", "#ffffff"},
    [IN_MPI] = {"in MPI", "#f9c74f", INK},
};

struct chart {
    FILE *out;
    const struct bm_report *report;
    int ranks_per_column, column_count, column_width;
    bool has_gap; /* a column has no rank with any time */
};

struct column {
    double share[PARTS];
    double most_outside; /* the largest share of one rank that is not IN_MPI */
    int rank_count;
};

static struct column add_up(const struct chart *chart, int first, int last)
{
    struct column column = {0};
    for (int rank = first; rank <= last; rank++) {
        if (chart->report->profile->ranks[rank].seconds <= 0)
            continue;
        struct bm_rank_time time = bm_rank_time(chart->report, rank);
        column.share[USEFUL] += time.useful;
        column.share[IDLE] += time.idle;
        column.share[QUEUED] += time.queued;
        column.share[IN_MPI] += time.in_mpi;
        column.most_outside = fmax(column.most_outside, 1 - time.in_mpi);
        column.rank_count++;
    }
    for (int part = 0; part < PARTS && column.rank_count; part++)
        column.share[part] /= column.rank_count;
    return column;
}

static void put_box(FILE *out, int x, double top, int width, double height, const char *fill)
{
    fprintf(out, "<rect x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" fill=\"%s\"/>\n", x, top,
            width, height, fill);
}

/* A viewer shows the title when the pointer rests on the column. */
static void put_title(FILE *out, const struct column *column, int first, int last)
{
    if (first == last)
        fprintf(out, "<title>rank %d", first);
    else
        fprintf(out, "<title>ranks %d-%d", first, last);
    for (int part = 0; part < PARTS && column->rank_count; part++)
        fprintf(out, "%s %.0f%% %s", part ? "," : ":", 100 * column->share[part], looks[part].name);
    fputs("</title>\n", out);
}

static void put_column(struct chart *chart, int index)
{
    int first = index * chart->ranks_per_column;
    int last = (int) fmin(first + chart->ranks_per_column, chart->report->profile->rank_count) - 1;
    int x = index * chart->column_width;
    int width = chart->column_width - (chart->column_width >= 6 ? 1 + chart->column_width / 12 : 0);
    struct column column = add_up(chart, first, last);
    fputs("<g class=\"time\">", chart->out);
    put_title(chart->out, &column, first, last);
    if (column.rank_count == 0)
        put_box(chart->out, x, 0, width, HEIGHT, "url(#foreign)");
    chart->has_gap |= column.rank_count == 0;

    double top = HEIGHT;
    for (int part = 0; part < PARTS; part++) {
        double height = column.share[part] * HEIGHT;
        top -= height;
        if (height >= 0.05)
            put_box(chart->out, x, top, width, height, looks[part].fill);
        if (width < LABEL_WIDTH || height < 13)
            continue;
        char label[16];
        snprintf(label, sizeof label, "%.0f%%", 100 * column.share[part]);
        cli_put_text(chart->out, x + width / 2, (int) (top + height / 2) + 4, 11, looks[part].ink,
                     CENTRED, label);
    }
    if (chart->ranks_per_column > 1 && column.rank_count > 0) {
        double mark = HEIGHT * (1 - column.most_outside);
        put_box(chart->out, x + width / 2, mark, 1, fmax(0, HEIGHT * column.share[IN_MPI] - mark),
                INK);
        put_box(chart->out, x, mark - 1, width, 2, INK);
    }
    fputs("</g>\n", chart->out);
}

/* Label every rank if there is room, and otherwise the multiples of a power of two. */
static void put_axes(const struct chart *chart)
{
    char label[16];
    for (int percent = 0; percent <= 100; percent += 25) {
        snprintf(label, sizeof label, "%d%%", percent);
        cli_put_text(chart->out, -6, HEIGHT - percent * HEIGHT / 100 + 4, 10, GREY,
                     " text-anchor=\"end\"", label);
    }
    int ranks = chart->report->profile->rank_count, step = 1;
    double rank_width = (double) chart->column_width / chart->ranks_per_column;
    int label_width = 10 + 6 * snprintf(label, sizeof label, "%d", ranks - 1);
    while (step * rank_width < label_width)
        step *= 2;
    for (int rank = 0; rank < ranks; rank += step) {
        int x = (int) ((rank + 0.46) * rank_width);
        snprintf(label, sizeof label, "%d", rank);
        fprintf(chart->out, "<path d=\"M%d %dv4\" stroke=\"" GREY "\"/>\n", x, HEIGHT);
        cli_put_text(chart->out, x, HEIGHT + 15, 10, GREY, CENTRED, label);
    }
    cli_put_text(chart->out, -14, HEIGHT + 15, 10, GREY, " text-anchor=\"end\"", "rank");
}

static int put_key_entry(const struct cli_canvas *canvas, int x, const char *fill, int height,
                         const char *meaning)
{
    put_box(canvas->out, x, canvas->y + (14 - height) / 2.0, 14, height, fill);
    cli_put_text(canvas->out, x + 19, canvas->y + 11, 11, GREY, "", meaning);
    return x + 32 + (int) (5.4 * (double) strlen(meaning));
}

static void put_key(struct cli_canvas *canvas, const struct chart *chart, bool is_sampled)
{
    int x = LEFT;
    for (int part = 0; part < PARTS; part++)
        if (is_sampled || part == USEFUL || part == IN_MPI)
            x = put_key_entry(canvas, x, looks[part].fill, 14, looks[part].name);
    if (chart->ranks_per_column > 1)
        x = put_key_entry(canvas, x, INK, 2, "slowest rank");
    if (chart->has_gap)
        put_key_entry(canvas, x, "url(#foreign)", 14, "missing");
    canvas->y += 20;
}

bindmap_status_t cli_put_time_chart(struct cli_canvas *canvas, const struct bm_report *report)
{
    struct bm_core_time time;
    bindmap_status_t status = bm_core_time(report, &time);
    if (status != BINDMAP_OK || time.core_seconds <= 0)
        return status;
    /* Nodes often have a power of two of ranks, and a column then does not straddle them. */
    int ranks = report->profile->rank_count;
    struct chart chart = {canvas->out, report, .ranks_per_column = 1};
    while (ranks > (long) chart.ranks_per_column * MAX_COLUMNS)
        chart.ranks_per_column *= 2;
    chart.column_count = (ranks + chart.ranks_per_column - 1) / chart.ranks_per_column;
    chart.column_width = (int) fmin(WIDEST_COLUMN, floor((double) WIDTH / chart.column_count));

    struct cli_phrase about = cli_shares_phrase(&time);
    if (chart.ranks_per_column > 1)
        cli_append(&about, " A column is the mean of %d ranks.", chart.ranks_per_column);
    canvas->y += 10;
    cli_put_paragraph(canvas, 0, 14, INK, BOLD, "Time");
    cli_put_paragraph(canvas, 0, 12, GREY, "", about.text);
    fprintf(canvas->out, "<g id=\"time\" transform=\"translate(%.1f %.1f)\">\n", LEFT - 0.5,
            canvas->y + 11.5);
    for (int index = 0; index < chart.column_count; index++)
        put_column(&chart, index);
    put_axes(&chart);
    fputs("</g>\n", canvas->out);
    canvas->y += 12 + HEIGHT + 26;
    put_key(canvas, &chart, time.is_sampled);
    return BINDMAP_OK;
}
