/* Prints what the ranks of a profile do now or, if the job has finished, what they did in all. A
 * row that stands for several ranks has the means of their figures. */
#include "cli/render/top.h"

#include <math.h>
#include <string.h>

#include "audit/text.h"
#include "cli/render/phrases.h"
#include "cli/top/fold.h"
#include "topo/cpulist.h"
#include "util/error.h"

#define LINE_WIDTH 80
#define GAP 2
#define CELL_SIZE 20
#define RANKS_SIZE 17 /* of the cell, with its terminating zero */
#define CPUS_SIZE 12

/* A job this small fits on any screen, so it is not folded. */
#define FEW_RANKS 8

/* The last column of an unfinished job is what the ranks do now. It has no fixed width. */
enum column {
    COLUMN_RANKS,
    COLUMN_CPUS,
    COLUMN_THREADS, /* from here on, a column holds a figure and is flush right */
    COLUMN_USE,
    COLUMN_MEMORY,
    COLUMN_MPI,
    COLUMN_QUEUED, /* from here on, only for a finished job */
    COLUMN_CPU_TIME,
    COLUMNS
};

static const char *const headings[COLUMNS] = {"RANKS",  "CPUS",   "THR",    "USE",
                                              "MEMORY", "IN MPI", "QUEUED", "CPU TIME"};

/* Consecutive entries that have the same block, or the same row. */
struct span {
    const struct cli_folded_rank *first, *end;
};

struct table {
    FILE *out; /* NULL while the columns are measured */
    const struct bm_report *report;
    bool is_finished;
    int width[COLUMNS];
    char cell[COLUMNS][CELL_SIZE];
    hwloc_bitmap_t cpus, row_cpus; /* scratch space */
};

static int size_of(struct span span)
{
    return (int) (span.end - span.first);
}

static const struct bm_profile_rank *rank_at(const struct table *table,
                                             const struct cli_folded_rank *entry)
{
    return &table->report->profile->ranks[entry->rank];
}

static struct cli_rank_figures add_figures(const struct table *table, struct span span)
{
    struct cli_rank_figures sum = {0};
    for (const struct cli_folded_rank *entry = span.first; entry < span.end; entry++) {
        struct cli_rank_figures figures = cli_rank_figures(table->report, entry->rank);
        sum.cpu_use += figures.cpu_use;
        sum.bytes += figures.bytes;
        sum.mpi_share += figures.mpi_share;
        sum.queued_share += figures.queued_share;
    }
    return sum;
}

/* ---- Cells ---- */

/* List the ranks. If they do not fit, give their number and the first of them. */
static void ranks_cell(struct span row, char *cell)
{
    for (int start = 0;; start = snprintf(cell, RANKS_SIZE, "%d: ", size_of(row))) {
        struct bm_list list = bm_list_start(cell + start, (size_t) (RANKS_SIZE - start));
        for (const struct cli_folded_rank *entry = row.first; entry < row.end; entry++)
            bm_list_add(&list, entry->rank);
        bm_list_end(&list);
        if (start && list.length == strlen("..."))
            snprintf(cell + start, (size_t) (RANKS_SIZE - start), "%d...", row.first->rank);
        if (start || !list.is_full)
            return;
    }
}

/* List the CPUs that any rank of the row was allowed. Before a rank has been seen busy, they are
 * those of its mask in MPI_Init. If memory runs out, the list is only shorter. */
static void cpus_cell(const struct table *table, struct span row, char *cell)
{
    hwloc_bitmap_zero(table->row_cpus);
    for (const struct cli_folded_rank *entry = row.first; entry < row.end; entry++) {
        const char *seen = rank_at(table, entry)->seen_cpus;
        int words;
        const uint64_t *mask = bm_map_mask(table->report->placement.map, entry->rank, &words);
        if ((seen && bm_cpulist_parse(seen, table->cpus) == BINDMAP_OK) ||
            bm_mask_to_bitmap(mask, words, table->cpus) == 0)
            hwloc_bitmap_or(table->row_cpus, table->row_cpus, table->cpus);
    }
    struct bm_list list = bm_list_start(cell, CPUS_SIZE);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(table->row_cpus, cpu)) >= 0;)
        bm_list_add(&list, cpu);
    bm_list_end(&list);
}

static void set_cell(struct table *table, enum column column, struct cli_phrase phrase)
{
    snprintf(table->cell[column], CELL_SIZE, "%.*s", CELL_SIZE - 1, phrase.text);
}

static void set_percent(struct table *table, enum column column, double share)
{
    snprintf(table->cell[column], CELL_SIZE, "%.0f%%", 100 * share);
}

static void fill_cells(struct table *table, struct span row)
{
    const struct bm_profile_rank *first = rank_at(table, row.first);
    struct cli_rank_figures sum = add_figures(table, row);
    double cpu_seconds = 0, count = size_of(row);
    for (const struct cli_folded_rank *entry = row.first; entry < row.end; entry++)
        cpu_seconds += rank_at(table, entry)->usage.cpu_seconds;

    for (int column = 0; column < COLUMNS; column++)
        snprintf(table->cell[column], CELL_SIZE, "-");
    ranks_cell(row, table->cell[COLUMN_RANKS]);
    cpus_cell(table, row, table->cell[COLUMN_CPUS]);
    if (first->seconds > 0)
        set_percent(table, COLUMN_MPI, sum.mpi_share / count);
    if (!first->is_sampled)
        return;
    snprintf(table->cell[COLUMN_THREADS], CELL_SIZE, "%d", first->usage.threads);
    set_percent(table, COLUMN_USE, sum.cpu_use / count);
    set_cell(table, COLUMN_MEMORY, cli_bytes_phrase(sum.bytes / count));
    set_percent(table, COLUMN_QUEUED, sum.queued_share / count);
    set_cell(table, COLUMN_CPU_TIME, cli_seconds_phrase(cpu_seconds / count));
}

/* ---- What the ranks do now ---- */

static const char computing[] = "computing";

static const char *activity_of(const struct bm_profile_rank *rank)
{
    if (rank->waiting.seconds > 0)
        return rank->waiting.call;
    return rank->now.call[0]               ? rank->now.call
           : bm_rank_is_asleep(&rank->now) ? "asleep"
                                           : computing;
}

#define MOST_ACTIVITIES 16

struct activity {
    const char *name;
    int rank_count;
};

static int compare_activities(const void *a, const void *b)
{
    const struct activity *first = a, *second = b;
    int order = (first->name == computing) - (second->name == computing);
    order = order ? order : second->rank_count - first->rank_count;
    return order ? order : strcmp(first->name, second->name);
}

/* Count the ranks in each activity, and return the number of activities. */
static int count_activities(const struct table *table, struct span row, struct activity *activities)
{
    int count = 0;
    for (const struct cli_folded_rank *entry = row.first; entry < row.end; entry++) {
        const char *name = activity_of(rank_at(table, entry));
        int i = 0;
        while (i < count && strcmp(activities[i].name, name) != 0)
            i++;
        if (i == count && count < MOST_ACTIVITIES)
            activities[count++] = (struct activity){name, 0};
        if (i < count)
            activities[i].rank_count++;
    }
    qsort(activities, (size_t) count, sizeof *activities, compare_activities);
    return count;
}

/* The time for which all ranks of row have been in their call, or outside MPI. */
static double least_seconds(const struct table *table, struct span row)
{
    double least = INFINITY;
    for (const struct cli_folded_rank *entry = row.first; entry < row.end; entry++) {
        const struct bm_profile_rank *rank = rank_at(table, entry);
        least = fmin(least, fmax(rank->waiting.seconds, rank->now.quiet_seconds));
    }
    return least;
}

/* "MPI_Recv for 12 s". Ranks that differ get "31% MPI_Waitall, 5% MPI_Bcast", with as many
 * activities as fit. Computing comes last, since it is what the others leave. */
static struct cli_phrase now_phrase(const struct table *table, struct span row, int room)
{
    const struct bm_profile_rank *first = rank_at(table, row.first);
    struct cli_phrase phrase = {""};
    if (first->is_missing || first->now.state != BM_RANK_RUNNING) {
        cli_append(&phrase, "%s",
                   first->is_missing ? "not known" : bm_rank_state_names[first->now.state]);
        if (first->now.call[0])
            cli_append(&phrase, " in %s", first->now.call);
        return phrase;
    }
    struct activity activities[MOST_ACTIVITIES];
    int count = count_activities(table, row, activities);
    if (count == 1) {
        double seconds = floor(least_seconds(table, row));
        struct cli_phrase time = cli_seconds_phrase(seconds);
        bool is_tight =
            (int) (strlen(activities->name) + strlen(" for ") + strlen(time.text)) > room;
        cli_append(&phrase, "%s", activities->name);
        if (seconds >= 1)
            cli_append(&phrase, "%s%s", is_tight ? " " : " for ", time.text);
        return phrase;
    }
    for (int i = 0; i < count; i++) {
        struct cli_phrase longer = phrase;
        cli_append(&longer, "%s%.0f%% %s", i ? ", " : "",
                   fmax(1, 100.0 * activities[i].rank_count / size_of(row)), activities[i].name);
        if (i > 0 && (int) strlen(longer.text) > room)
            break;
        phrase = longer;
    }
    return phrase;
}

/* ---- Lines ---- */

/* Print the cells, or widen the columns to hold them. Returns the width of the line so far. */
static int put_cells(struct table *table)
{
    int total = 0;
    for (int column = 0; column < (table->is_finished ? COLUMNS : COLUMN_QUEUED); column++) {
        int *width = &table->width[column];
        if (!table->out)
            *width = (int) fmax(*width, (double) strlen(table->cell[column]));
        else
            total += fprintf(table->out, "%*s%*s", column ? GAP : 0, "",
                             column < COLUMN_THREADS ? -*width : *width, table->cell[column]);
    }
    return total;
}

static void put_headings(struct table *table)
{
    for (int column = 0; column < COLUMNS; column++)
        snprintf(table->cell[column], CELL_SIZE, "%s", headings[column]);
    if (table->is_finished)
        snprintf(table->cell[COLUMN_MEMORY], CELL_SIZE, "PEAK");
    put_cells(table);
    if (table->out)
        fputs(table->is_finished                                    ? "\n"
              : table->report->profile->run.state == BM_RUN_RUNNING ? "  NOW\n"
                                                                    : "  LAST SEEN\n",
              table->out);
}

static void put_row(struct table *table, struct span row)
{
    fill_cells(table, row);
    int room = LINE_WIDTH - GAP - put_cells(table);
    if (table->out && !table->is_finished)
        fprintf(table->out, "%*s%s", GAP, "", now_phrase(table, row, room).text);
    if (table->out)
        fputc('\n', table->out);
}

/* "node0 ... node31 (32 nodes), each: 128 ranks, 127.6 CPUs busy, 40.0 GiB" */
static void print_nodes(const struct table *table, struct span block)
{
    const bindmap_t *map = table->report->placement.map;
    int ranks = bindmap_node_size(map, block.first->block), nodes = size_of(block) / ranks;
    int last = block.first->block;
    for (const struct cli_folded_rank *entry = block.first; entry < block.end; entry++)
        last = (int) fmax(last, bindmap_node(map, entry->rank));
    struct cli_phrase line = {""};
    cli_append(&line, "%s", bindmap_node_name(map, block.first->block));
    if (nodes > 1)
        cli_append(&line, "%s%s", nodes > 2 ? " ... " : ", ", bindmap_node_name(map, last));
    if (nodes > 2)
        cli_append(&line, " (%d nodes)", nodes);
    cli_append(&line, "%s: %d rank%s", nodes > 1 ? ", each" : "", ranks, bm_plural(ranks));
    struct cli_rank_figures sum = add_figures(table, block);
    if (rank_at(table, block.first)->is_sampled)
        cli_append(&line, ", %.1f CPUs busy, %s", sum.cpu_use / nodes,
                   cli_bytes_phrase(sum.bytes / nodes).text);
    fputs(cli_style(table->out, CLI_BOLD), table->out);
    cli_print_text(table->out, line.text);
    fprintf(table->out, "%s\n", cli_style(table->out, CLI_RESET));
}

static void put_table(struct table *table, struct span all)
{
    put_headings(table);
    for (struct span block = {all.first, all.first}; block.end < all.end; block.first = block.end) {
        while (block.end < all.end && block.end->block == block.first->block)
            block.end++;
        if (table->out)
            print_nodes(table, block);
        for (struct span row = {block.first, block.first}; row.end < block.end;
             row.first = row.end) {
            while (row.end < block.end && row.end->row == row.first->row)
                row.end++;
            put_row(table, row);
        }
    }
}

bindmap_status_t cli_print_top(FILE *out, const struct bm_report *report, bool all)
{
    int count = report->profile->rank_count;
    struct cli_folded_rank *entries = cli_fold_ranks(report, all || count <= FEW_RANKS);
    struct table table = {.report = report,
                          .is_finished = report->profile->run.state == BM_RUN_FINISHED,
                          .cpus = hwloc_bitmap_alloc(),
                          .row_cpus = hwloc_bitmap_alloc()};
    bool has_memory = entries && table.cpus && table.row_cpus;
    if (has_memory) {
        put_table(&table, (struct span){entries, entries + count});
        table.out = out;
        put_table(&table, (struct span){entries, entries + count});
    }
    hwloc_bitmap_free(table.cpus);
    hwloc_bitmap_free(table.row_cpus);
    free(entries);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}
