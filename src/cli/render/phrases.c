/* Builds the short texts that several outputs share, and prints text safely and in colour. */
#include "cli/render/phrases.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "audit/text.h"
#include "launch/launcher.h"
#include "util/settings.h"

void cli_append(struct cli_phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

static void append_count(struct cli_phrase *phrase, int count, const char *noun)
{
    if (count)
        cli_append(phrase, "%s%d %s%s", phrase->text[0] ? ", " : "", count, noun, bm_plural(count));
}

struct cli_phrase cli_job_phrase(const struct bm_report *report)
{
    struct cli_phrase phrase = {""};
    int ranks = bindmap_size(report->placement.map);
    int nodes = bindmap_node_count(report->placement.map);
    cli_append(&phrase, "%s%d rank%s on %d node%s%s", report->is_plan ? "Plan for " : "", ranks,
               bm_plural(ranks), nodes, bm_plural(nodes), report->is_pretend ? " (pretend)" : "");
    return phrase;
}

struct cli_phrase cli_alike_phrase(const struct bm_placement *job,
                                   const struct bm_alike_nodes *alike)
{
    struct cli_phrase phrase = {""};
    int others = alike->node_count - 1;
    cli_append(&phrase, "%s", bindmap_node_name(job->map, alike->nodes[0]));
    if (others == 0)
        return phrase;
    cli_append(&phrase, " and %d alike node%s (%s", others, bm_plural(others),
               bindmap_node_name(job->map, alike->nodes[1]));
    if (others > 1)
        cli_append(&phrase, "%s%s", others > 2 ? " ... " : ", ",
                   bindmap_node_name(job->map, alike->nodes[others]));
    cli_append(&phrase, ")");
    return phrase;
}

struct cli_phrase cli_machine_phrase(const struct bm_node_usage *usage)
{
    const bindmap_machine_t *machine = usage->machine;
    if (usage->job->stated_rows)
        return (struct cli_phrase){"The report does not describe this machine"};

    struct cli_phrase phrase = {""};
    append_count(&phrase, machine->count[BINDMAP_PACKAGE], "package");
    append_count(&phrase, machine->count[BINDMAP_NUMA], "NUMA node");
    append_count(&phrase, machine->count[BINDMAP_L3], "L3");
    append_count(&phrase, machine->count[BINDMAP_CORE], "core");
    append_count(&phrase, machine->cpu_count, "CPU");
    if (usage->usable_cpus < machine->cpu_count)
        cli_append(&phrase, " (%d for this job)", usage->usable_cpus);
    int counts[2] = {0}, parts = 0;
    for (int i = 0; i < machine->device_count; i++) {
        const struct bm_device *device = &bm_machine_devices(machine)[i];
        counts[device->type] += device->part == 0;
        parts += device->type == BM_DEVICE_GPU;
    }
    append_count(&phrase, counts[BM_DEVICE_GPU], "GPU");
    if (parts > counts[BM_DEVICE_GPU])
        cli_append(&phrase, " in %d parts", parts);
    append_count(&phrase, counts[BM_DEVICE_NIC], "NIC");
    return phrase;
}

struct cli_phrase cli_affected_phrase(const struct bm_report *report,
                                      const struct bm_finding *finding)
{
    struct cli_phrase phrase = {""};
    char list[32];
    bm_list_numbers(list, sizeof list, finding->ranks, finding->rank_count);
    if (strchr(list, '.'))
        cli_append(&phrase, "%d ranks (%s)", finding->rank_count, list);
    else
        cli_append(&phrase, "rank%s %s", bm_plural(finding->rank_count), list);
    cli_append(&phrase, " on %s",
               bindmap_node_name(report->placement.map,
                                 bindmap_node(report->placement.map, finding->ranks[0])));
    if (finding->node_count > 1)
        cli_append(&phrase, " and %d other node%s", finding->node_count - 1,
                   bm_plural(finding->node_count - 1));
    return phrase;
}

static void append_ids(struct cli_phrase *phrase, const struct bm_findings *findings, bool errors)
{
    int count = errors ? findings->error_count : findings->count - findings->error_count;
    if (count == 0)
        return;
    cli_append(phrase, "%s%d %s%s", phrase->text[0] ? " and " : "", count,
               errors ? "error" : "warning", bm_plural(count));
    /* More than three names would not fit on the line. */
    if (findings->count > 3)
        return;
    for (int id = 0, named = 0; id < BM_FINDING_IDS; id++)
        if (bm_finding(findings, id) && findings->of[id].is_error == errors)
            cli_append(phrase, "%s%s", named++ ? ", " : " (", bm_finding_name(id));
    cli_append(phrase, ")");
}

struct cli_phrase cli_summary_phrase(const struct bm_findings *findings)
{
    if (findings->count == 0)
        return (struct cli_phrase){"no findings"};
    struct cli_phrase phrase = {""};
    append_ids(&phrase, findings, true);
    append_ids(&phrase, findings, false);
    return phrase;
}

struct cli_phrase cli_bytes_phrase(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    while (bytes >= 1024 && unit + 1 < sizeof units / sizeof *units) {
        bytes /= 1024;
        unit++;
    }
    struct cli_phrase phrase = {""};
    cli_append(&phrase, "%.*f %s", unit > 0 && bytes < 100, bytes, units[unit]);
    return phrase;
}

struct cli_phrase cli_seconds_phrase(double seconds)
{
    struct cli_phrase phrase = {""};
    double minutes = floor(seconds / 60), hours = floor(seconds / 3600);
    if (seconds < 120)
        cli_append(&phrase, "%.*f s", seconds < 10 && seconds != floor(seconds), seconds);
    else if (minutes < 120)
        cli_append(&phrase, "%.0f min", minutes);
    else
        cli_append(&phrase, "%.0f h %.0f min", hours, minutes - 60 * hours);
    return phrase;
}

bool cli_is_plain_path(const char *path)
{
    while (isalnum((unsigned char) *path) || *path & 0x80 || (*path && strchr("/._-+@", *path)))
        path++;
    return !*path;
}

enum cli_mark cli_rank_mark(const struct bm_placement *job, int rank)
{
    enum cli_mark mark = CLI_MARK_NONE;
    for (int id = 0; id < BM_FINDING_IDS && mark != CLI_MARK_ERROR; id++)
        if (id != BM_FINDING_IDLE_CORES && id != BM_FINDING_UNEVEN_RANKS &&
            bm_finding_has_rank(&job->findings.of[id], rank))
            mark = job->findings.of[id].is_error ? CLI_MARK_ERROR : CLI_MARK_WARNING;
    return mark;
}

bindmap_status_t cli_visit_nodes(const struct bm_report *report, bool all, cli_visitor *visit,
                                 void *context)
{
    bindmap_status_t status = BINDMAP_OK;
    int count = all ? bindmap_node_count(report->placement.map) : report->placement.alike_count;
    for (int i = 0; i < count && status == BINDMAP_OK; i++) {
        struct bm_alike_nodes alike =
            all ? (struct bm_alike_nodes){1, &i} : report->placement.alike[i];
        struct bm_node_usage usage;
        status = bm_node_usage_make(&report->placement, alike.nodes[0], &usage);
        if (status == BINDMAP_OK)
            status = visit(&usage, &alike, context);
        bm_node_usage_free(&usage);
    }
    return status;
}

bool cli_is_plain(uint32_t code)
{
    /* Control characters, bidirectional controls, line separators and invalid characters. */
    static const uint32_t unsafe_ranges[][2] = {
        {0, 0x1f},        {0x7f, 0x9f},     {0x200e, 0x200f},
        {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffd, 0xffff},
    };
    for (size_t i = 0; i < sizeof unsafe_ranges / sizeof *unsafe_ranges; i++)
        if (code >= unsafe_ranges[i][0] && code <= unsafe_ranges[i][1])
            return false;
    return true;
}

void cli_print_text(FILE *out, const char *text)
{
    for (const char *start = text; *start; start = text)
        if (cli_is_plain(bm_next_character(&text)))
            fwrite(start, 1, (size_t) (text - start), out);
        else
            fputc('?', out);
}

const char *cli_style(FILE *out, const char *sequence)
{
    static int wants_colour = -1;
    if (wants_colour < 0) {
        const char *terminal = bm_setting("TERM");
        wants_colour = isatty(STDOUT_FILENO) && !bm_launcher_detect().type->makes_terminal &&
                       !bm_setting("NO_COLOR") && !(terminal && !strcmp(terminal, "dumb"));
    }
    return wants_colour && out == stdout ? sequence : "";
}

const char *cli_mark_style(FILE *out, enum cli_mark mark)
{
    static const char *const styles[] = {"\033[1;32m", "\033[1;33m", "\033[1;31m"};
    return cli_style(out, styles[mark]);
}

void cli_print_summary(FILE *out, const char *subject, const struct bm_findings *findings,
                       const char *end)
{
    enum cli_mark mark = findings->count ? CLI_MARK_WARNING : CLI_MARK_NONE;
    fprintf(out, "%s: %s%s%s%s\n", subject,
            cli_mark_style(out, findings->error_count ? CLI_MARK_ERROR : mark),
            cli_summary_phrase(findings).text, cli_style(out, CLI_RESET), end);
}
