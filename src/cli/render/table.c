/* Prints the table of show and plan. It has a block for each set of alike nodes, with a line for
 * each rank of the first node in the set. */
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "cli/render/output.h"
#include "cli/render/phrases.h"
#include "cli/render/strip.h"
#include "util/error.h"

#define LINE_WIDTH 100
#define GAP 2
#define MARK_WIDTH 2
#define MIN_STRIP 12
#define CPUS_WIDTH 22 /* a longer list goes on to the next lines */
#define CELL_SIZE 13

enum column {
    COLUMN_RANK,
    COLUMN_CPUS,
    COLUMN_PACKAGE,
    COLUMN_NUMA,
    COLUMN_L3,
    COLUMN_CORES,
    COLUMN_KIND, /* from here on, a column is left out where no rank has anything in it */
    COLUMN_THREADS,
    COLUMN_GPU,
    COLUMN_NIC,
    COLUMNS
};

static const char *const headings[COLUMNS] = {"RANK",  "CPUS", "PKG",     "NUMA", "L3",
                                              "CORES", "KIND", "THREADS", "GPU",  "NIC"};

struct table {
    FILE *out;
    char *cpus; /* BM_LIST_SIZE bytes: the one cell that is never cut short */
    char cell[COLUMNS][CELL_SIZE];
    int width[COLUMNS];
};

/* ---- Cells ---- */

/* Write the index of the rank's object at level. If the rank spans several objects, list them; a
 * '+' stands for CPUs that have no object at this level. */
static void level_cell(const struct bm_node_usage *usage, int local, bindmap_level_t level,
                       char *cell)
{
    int index = bm_placement_row(usage->job, usage->ranks[local])->index[level];
    if (index >= 0) {
        snprintf(cell, CELL_SIZE, "%d", index);
        return;
    }
    if (index == BINDMAP_ABSENT || usage->job->stated_rows) {
        snprintf(cell, CELL_SIZE, "%s", index == BINDMAP_ABSENT ? "-" : "spans");
        return;
    }
    char text[CELL_SIZE - 1];
    struct bm_list list = bm_list_start(text, sizeof text);
    bool lacks = false;
    for (int cpu = 0; cpu < usage->machine->cpu_count; cpu++) {
        if (!bm_mask_group_has(usage, bm_usage_group(usage, local), cpu))
            continue;
        index = usage->machine->cpu[cpu].index[level];
        lacks |= index < 0;
        if (index >= 0)
            bm_list_add(&list, index);
    }
    bm_list_end(&list);
    snprintf(cell, CELL_SIZE, "%s%s", text, lacks ? "+" : "");
}

static void kind_cell(const struct bm_node_usage *usage, int local, char *cell)
{
    int kind = bm_map_row(usage->job->map, usage->ranks[local])->kind;
    if (usage->machine->kind_count < 2)
        cell[0] = '\0';
    else if (kind == BINDMAP_SPANS)
        snprintf(cell, CELL_SIZE, "mixed");
    else if (usage->machine->kind[kind].core_type == BINDMAP_CORE_UNKNOWN)
        snprintf(cell, CELL_SIZE, "%d", kind);
    else
        snprintf(cell, CELL_SIZE, "%s", bm_core_type_name(usage->machine->kind[kind].core_type));
}

/* Write the rank's GPUs by their index on the node. The numbers that a GPU runtime gives them can
 * differ from rank to rank. */
static void gpu_cell(const struct bm_rank_resources *resources, char *cell)
{
    uint64_t set[BM_MAX_DEVICES / 64] = {0};
    for (int i = 0; i < resources->gpu_count; i++)
        set[resources->gpus[i].device / 64] |= 1ULL << resources->gpus[i].device % 64;
    bm_list_mask(cell, CELL_SIZE, set, BM_MAX_DEVICES / 64);
    if (resources->texts[BM_TEXT_MIG])
        snprintf(cell, CELL_SIZE, "MIG");
}

static void fill_cells(struct table *table, const struct bm_node_usage *usage, int local)
{
    const struct bm_rank_resources *resources = bm_usage_resources(usage, local);
    memset(table->cell, 0, sizeof table->cell);
    bm_list_mask(table->cpus, BM_LIST_SIZE, bm_usage_group(usage, local)->mask,
                 usage->machine->mask_words);
    snprintf(table->cell[COLUMN_RANK], CELL_SIZE, "%d", usage->ranks[local]);
    level_cell(usage, local, BINDMAP_PACKAGE, table->cell[COLUMN_PACKAGE]);
    level_cell(usage, local, BINDMAP_NUMA, table->cell[COLUMN_NUMA]);
    level_cell(usage, local, BINDMAP_L3, table->cell[COLUMN_L3]);
    level_cell(usage, local, BINDMAP_CORE, table->cell[COLUMN_CORES]);
    kind_cell(usage, local, table->cell[COLUMN_KIND]);
    if (resources->threads)
        snprintf(table->cell[COLUMN_THREADS], CELL_SIZE, "%d", resources->threads);
    gpu_cell(resources, table->cell[COLUMN_GPU]);
    if (resources->nic >= 0)
        snprintf(table->cell[COLUMN_NIC], CELL_SIZE, "%.12s",
                 cli_nic_name(&bm_machine_devices(usage->machine)[resources->nic]));
}

/* Return how many characters of a CPU list go on one line. A long list breaks after a comma. */
static int line_length(const char *cpus)
{
    int length = (int) strnlen(cpus, CPUS_WIDTH + 1);
    if (length <= CPUS_WIDTH)
        return length;
    return (int) ((const char *) memrchr(cpus, ',', CPUS_WIDTH) - cpus) + 1;
}

static void widen(int *width, int length)
{
    if (length > *width)
        *width = length;
}

/* Set the widths of the columns, and return their total with the gaps. */
static int measure_columns(struct table *table, const struct bm_node_usage *usage)
{
    memset(table->width, 0, sizeof table->width);
    for (int local = 0; local < usage->rank_count; local++) {
        fill_cells(table, usage, local);
        for (int column = 0; column < COLUMNS; column++)
            widen(&table->width[column], (int) strlen(table->cell[column]));
        for (const char *cpus = table->cpus; *cpus; cpus += line_length(cpus))
            widen(&table->width[COLUMN_CPUS], line_length(cpus));
    }
    int total = 0;
    for (int column = 0; column < COLUMNS; column++)
        if (table->width[column]) {
            widen(&table->width[column], (int) strlen(headings[column]));
            total += table->width[column] + GAP;
        }
    return total;
}

/* ---- Lines ---- */

static void print_cell(const struct table *table, int column, const char *text, int length)
{
    if (!table->width[column])
        return;
    int padding = table->width[column] - length;
    char part[CPUS_WIDTH + 1];
    snprintf(part, sizeof part, "%.*s", length, text);
    fprintf(table->out, "%*s", column == COLUMN_RANK ? padding : 0, "");
    cli_print_text(table->out, part);
    fprintf(table->out, "%*s", column == COLUMN_RANK ? GAP : padding + GAP, "");
}

static void print_headings(const struct table *table, const struct cli_strip *strip)
{
    char ruler[CLI_MAX_STRIP + 1];
    cli_strip_ruler(strip, ruler);
    size_t length = strlen(ruler);
    while (length && ruler[length - 1] == ' ')
        ruler[--length] = '\0';

    fputs(cli_style(table->out, CLI_DIM), table->out);
    for (int column = 0; column < COLUMNS; column++)
        print_cell(table, column, headings[column], (int) strlen(headings[column]));
    fprintf(table->out, "%s%s\n", length ? ruler : "MAP", cli_style(table->out, CLI_RESET));
}

/* Print a strip. On a terminal, each '#' gets a background of its own colour, so that the rank's
 * cores form a solid bar that can still be copied as text. */
static void print_strip(FILE *out, const char *strip, int colour)
{
    static const char *const solid[] = {"\033[34;44m", "\033[32;42m", "\033[35;45m", "\033[36;46m"};
    static const char *const part[] = {"\033[30;44m", "\033[30;42m", "\033[30;45m", "\033[30;46m"};
    while (*strip) {
        size_t length = strspn(strip, (char[]){*strip, '\0'});
        const char *style = *strip == '#'   ? solid[colour % 4]
                            : *strip == '+' ? part[colour % 4]
                                            : CLI_DIM;
        fprintf(out, "%s%.*s%s", cli_style(out, style), (int) length, strip,
                cli_style(out, CLI_RESET));
        strip += length;
    }
}

/* Print one rank's line. Set seen[c] for each character c of its strip and its mark, so that the
 * key explains only those that occur. */
static void print_rank(struct table *table, const struct cli_strip *strip, int local, bool *seen)
{
    const struct bm_node_usage *usage = strip->usage;
    FILE *out = table->out;
    fill_cells(table, usage, local);
    const char *cpus = table->cpus;
    for (int column = 0; column < COLUMNS; column++) {
        const char *cell = table->cell[column][0] ? table->cell[column] : "-";
        if (column == COLUMN_CPUS)
            print_cell(table, column, cpus, line_length(cpus));
        else
            print_cell(table, column, cell, (int) strlen(cell));
    }

    char text[CLI_MAX_STRIP + 1];
    cli_strip_draw(strip, bm_usage_group(usage, local), text);
    print_strip(out, text, usage->group_of[local]);
    for (const char *at = text; *at; at++)
        seen[(int) *at] = true;
    enum cli_mark mark = cli_rank_mark(usage->job, usage->ranks[local]);
    seen['!'] |= mark != CLI_MARK_NONE;
    if (mark != CLI_MARK_NONE)
        fprintf(out, " %s!%s", cli_mark_style(out, mark), cli_style(out, CLI_RESET));
    fputc('\n', out);

    while (*(cpus += line_length(cpus)))
        fprintf(out, "%*s%.*s\n", table->width[COLUMN_RANK] + GAP, "", line_length(cpus), cpus);
}

static void print_key(const struct table *table, const struct cli_strip *strip, const bool *seen)
{
    struct cli_phrase key = {""};
    const char *unit = strip->usage->machine->count[BINDMAP_CORE] ? "core" : "CPU";
    if (strip->scale == 1)
        cli_append(&key, "# one %s", unit);
    else
        cli_append(&key, "# %d %ss", strip->scale, unit);
    if (seen['+'])
        cli_append(&key, "   + some of %s", strip->scale == 1 ? "its threads" : "them");
    if (seen['x'])
        cli_append(&key, "   x not this job's");
    if (seen['!'])
        cli_append(&key, "   ! in a finding");
    fprintf(table->out, "%s%*s%s%s\n\n", cli_style(table->out, CLI_DIM),
            table->width[COLUMN_RANK] + GAP, "", key.text, cli_style(table->out, CLI_RESET));
}

static void print_gpus(FILE *out, const bindmap_machine_t *machine)
{
    const int each_line = machine->device_count && bm_machine_devices(machine)->part_count ? 3 : 4;
    int count = 0;
    for (int i = 0; i < machine->device_count; i++) {
        const struct bm_device *device = &bm_machine_devices(machine)[i];
        if (device->type != BM_DEVICE_GPU || device->part > 0)
            continue;
        fprintf(out, "%sGPU %d", count++ % each_line ? "   " : "\n", i);
        if (device->part_count > 1)
            fprintf(out, "-%d", i + device->part_count - 1);
        fputc(' ', out);
        cli_print_text(out, device->pci);
    }
    fputc('\n', out);
}

static bindmap_status_t print_node(const struct bm_node_usage *usage,
                                   const struct bm_alike_nodes *alike, void *context)
{
    struct table *table = context;
    FILE *out = table->out;
    struct cli_phrase name = cli_alike_phrase(usage->job, alike);
    struct cli_phrase machine = cli_machine_phrase(usage);
    bool is_long = strlen(name.text) + strlen(": ") + strlen(machine.text) > LINE_WIDTH;
    fputs(cli_style(out, CLI_BOLD), out);
    cli_print_text(out, name.text);
    fprintf(out, "%s:%c%s", cli_style(out, CLI_RESET), is_long ? '\n' : ' ', machine.text);
    print_gpus(out, usage->machine);

    int room = LINE_WIDTH - MARK_WIDTH - measure_columns(table, usage);
    struct cli_strip strip = cli_strip_fit(usage, room > MIN_STRIP ? room : MIN_STRIP);
    bool seen[128] = {false};
    print_headings(table, &strip);
    for (int local = 0; local < usage->rank_count; local++)
        print_rank(table, &strip, local, seen);
    print_key(table, &strip, seen);
    return BINDMAP_OK;
}

bindmap_status_t cli_print_table(FILE *out, const struct bm_report *report, bool all)
{
    struct table table = {.out = out, .cpus = malloc(BM_LIST_SIZE)};
    if (!table.cpus)
        return bm_fail_memory();
    bool is_folded =
        !all && report->placement.alike_count < bindmap_node_count(report->placement.map);
    fprintf(out, "%s%s\n\n", cli_job_phrase(report).text,
            is_folded ? "; one node stands for those alike (--all lists each)" : "");
    bindmap_status_t status = cli_visit_nodes(report, all, print_node, &table);
    free(table.cpus);
    const struct bm_findings *findings = &report->placement.findings;
    if (status == BINDMAP_OK)
        cli_print_summary(out, "Verdict", findings,
                          findings->count ? "; see 'bindmap check'." : ".");
    return status;
}
