/* Draws a report as an SVG picture: nested boxes for each set of alike nodes, and below them a key
 * and the findings. A profile also has its ranks' time above them, and its traffic below. */
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "cli/render/answer/run.h"
#include "cli/render/boxes.h"
#include "cli/render/matrix.h"
#include "cli/render/output.h"
#include "cli/render/phrases.h"
#include "cli/render/time_chart.h"
#include "util/error.h"

#define MARGIN 20
#define MAX_WIDTH 1000
#define MIN_WIDTH 680

#define IDLE "#ffffff"
#define FOREIGN "url(#foreign)"
#define CONTESTED "#fca5a5"

/* Red and amber are kept for findings. */
static const char *const rank_colours[] = {"#8ec5fc", "#9be3a8", "#d3b5f7", "#f6e58d",
                                           "#7fdde0", "#f8b9d8", "#a9b4f5", "#c8e67f",
                                           "#d9c3a5", "#79d2b8", "#e3a7ee"};
static const char *const mark_colours[] = {"#15803d", "#d97706", "#dc2626"};

static const char *rank_colour(int group)
{
    return rank_colours[(size_t) group % (sizeof rank_colours / sizeof *rank_colours)];
}

static void put_rectangle(FILE *out, const struct cli_box *box, const char *fill,
                          const char *stroke, int weight)
{
    fprintf(out,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"%s\" "
            "stroke=\"%s\" stroke-width=\"%d\"/>\n",
            box->x, box->y, box->width, box->height, box->type == CLI_BOX_CORE ? 2 : 5, fill,
            stroke, weight);
}

/* ---- Cores ---- */

/* The ranks that can run on one CPU. Unbound ranks count only if no bound rank has the CPU. */
struct cpu_users {
    int group;         /* the mask group of the first rank, or -1 if there is no rank */
    bool is_contested; /* the ranks are in the finding "overlap" */
    enum cli_mark mark;
    char ranks[24];
};

static struct cpu_users find_cpu_users(const struct bm_node_usage *usage, int cpu)
{
    struct cpu_users users = {.group = -1};
    struct bm_list list = bm_list_start(users.ranks, sizeof users.ranks);
    const struct bm_finding *overlap = &usage->job->findings.of[BM_FINDING_OVERLAP];
    for (int local = 0; local < usage->rank_count; local++) {
        const struct bm_mask_group *group = bm_usage_group(usage, local);
        if (!bm_mask_group_has(usage, group, cpu) ||
            (group->is_unbound && usage->cpus[cpu].group_count))
            continue;
        enum cli_mark mark = cli_rank_mark(usage->job, usage->ranks[local]);
        users.mark = mark > users.mark ? mark : users.mark;
        if (users.group < 0)
            users.group = usage->group_of[local];
        else
            users.is_contested |= bm_finding_has_rank(overlap, usage->ranks[local]);
        bm_list_add(&list, usage->ranks[local]);
    }
    bm_list_end(&list);
    return users;
}

/* Draw a slice of a core: one or more of its hardware threads that have the same ranks. */
static void put_slice(struct cli_canvas *canvas, const struct cli_box *box, struct cpu_users *users,
                      bool is_usable)
{
    const char *fill = is_usable ? IDLE : FOREIGN;
    if (users->group >= 0)
        fill = users->is_contested ? CONTESTED : rank_colour(users->group);
    canvas->has_contested |= users->is_contested;
    canvas->has_idle |= users->group < 0 && is_usable;
    canvas->has_foreign |= !is_usable;
    put_rectangle(canvas->out, box, fill, "#9ca3af", 1);
    if (users->group < 0 || box->height < 12)
        return;

    /* Shrink the font until the ranks fit. If they still do not, show the first and a "+". */
    int size = box->height < 20 ? 11 : box->width > 40 ? 15 : 13;
    while (size > 8 && (double) strlen(users->ranks) * CHARACTER_WIDTH * size > box->width - 3)
        size--;
    size_t first = strcspn(users->ranks, ",-");
    if ((double) strlen(users->ranks) * CHARACTER_WIDTH * size > box->width - 3 &&
        users->ranks[first])
        memcpy(users->ranks + first, "+", 2);
    cli_put_text(canvas->out, box->x + box->width / 2, box->y + (box->height + size * 3 / 4) / 2,
                 size, INK, CENTRED, users->ranks);
}

static void put_core_label(FILE *out, const struct bm_node_usage *usage, const struct cli_box *box)
{
    static const char *const letters[] = {"", "P", "E"};
    const struct bm_core *core = &usage->cores[box->index];
    int index = bm_core_index(usage, core, BINDMAP_CORE);
    char label[16];
    snprintf(label, sizeof label, "%s%d", letters[bm_core_type(usage, core)],
             index < 0 ? usage->machine->cpu[core->first_cpu].os : index);
    cli_put_text(out, box->x + box->width / 2, box->y + box->height - 1, 9, GREY, CENTRED, label);
}

static void put_core(struct cli_canvas *canvas, const struct bm_node_usage *usage,
                     const struct cli_box *box)
{
    const struct bm_core *core = &usage->cores[box->index];
    struct cli_box body = *box;
    body.height -= CLI_CORE_LABEL;
    fputs("<g><title>CPU", canvas->out);
    for (int i = 0; i < core->cpu_count; i++)
        fprintf(canvas->out, " %d", usage->machine->cpu[core->first_cpu + i].os);
    fputs("</title>\n", canvas->out);

    enum cli_mark mark = CLI_MARK_NONE;
    const struct bm_cpu_use *cpus = &usage->cpus[core->first_cpu];
    for (int first = 0, end = 1; first < core->cpu_count; first = end++) {
        struct cpu_users users = find_cpu_users(usage, core->first_cpu + first);
        while (end < core->cpu_count && cpus[end].is_usable == cpus[first].is_usable &&
               !strcmp(find_cpu_users(usage, core->first_cpu + end).ranks, users.ranks))
            end++;
        struct cli_box slice = body;
        slice.y += body.height * first / core->cpu_count;
        slice.height = body.y + body.height * end / core->cpu_count - slice.y;
        put_slice(canvas, &slice, &users, cpus[first].is_usable || usage->job->stated_rows);
        mark = users.mark > mark ? users.mark : mark;
    }
    if (mark != CLI_MARK_NONE)
        put_rectangle(canvas->out, &body, "none", mark_colours[mark], 2);
    put_core_label(canvas->out, usage, box);
    fputs("</g>\n", canvas->out);
}

/* ---- Devices, frames and nodes ---- */

static bool has_device(const struct bm_rank_resources *resources, int device)
{
    for (int i = 0; i < resources->gpu_count; i++)
        if (resources->gpus[i].device == device)
            return true;
    return resources->nic == device;
}

/* Draw a GPU or a NIC. If all ranks that use it have the same mask, it gets their colour. */
static void put_device(FILE *out, const struct bm_node_usage *usage, const struct cli_box *box)
{
    const struct bm_device *device = &bm_machine_devices(usage->machine)[box->index];
    const struct bm_finding *far = &usage->job->findings.of[BM_FINDING_FAR_GPU];
    char ranks[12];
    struct bm_list list = bm_list_start(ranks, sizeof ranks);
    int users = 0;
    int group = -1;
    bool is_far = false;
    for (int local = 0; local < usage->rank_count; local++) {
        if (!has_device(bm_usage_resources(usage, local), box->index))
            continue;
        bm_list_add(&list, usage->ranks[local]);
        group = users++ == 0 || group == usage->group_of[local] ? usage->group_of[local] : -1;
        is_far |= device->type == BM_DEVICE_GPU && bm_finding_has_rank(far, usage->ranks[local]);
    }
    put_rectangle(out, box,
                  group >= 0 ? rank_colour(group)
                  : users    ? "#e5e7eb"
                             : IDLE,
                  is_far ? mark_colours[CLI_MARK_WARNING] : GREY, 1 + is_far);

    char line[32];
    int middle = box->x + box->width / 2;
    if (device->type == BM_DEVICE_GPU)
        snprintf(line, sizeof line, "GPU %d", box->index);
    else
        snprintf(line, sizeof line, "NIC %.10s", device->name);
    cli_put_text(out, middle, box->y + 22, 12, INK, CENTRED BOLD, line);
    cli_put_text(out, middle, box->y + 38, 10, "#4b5563", CENTRED, device->pci);
    snprintf(line, sizeof line, "rank%s %s", bm_plural(users), bm_list_end(&list));
    cli_put_text(out, middle, box->y + 56, 11, INK, CENTRED, users ? line : "no rank");
}

static void put_frame(FILE *out, const struct cli_box *box)
{
    static const struct {
        const char *name, *fill, *stroke;
    } looks[BM_LEVELS] = {
        [BINDMAP_PACKAGE] = {"Package", "#eceff3", "#8b95a5"},
        [BINDMAP_NUMA] = {"NUMA", "#dfe9f5", "#9db4d3"},
        [BINDMAP_L3] = {"L3", "#fafbfc", "#c5ccd6"},
    };
    char title[32];
    if (box->index < 0)
        snprintf(title, sizeof title, "no %s", looks[box->level].name);
    else
        snprintf(title, sizeof title, "%s #%d", looks[box->level].name, box->index);
    put_rectangle(out, box, box->index < 0 ? "none" : looks[box->level].fill,
                  looks[box->level].stroke, 1);
    bool is_cache = box->level == BINDMAP_L3;
    cli_put_text(out, box->x + 8, box->y + 15, 11, is_cache ? GREY : INK, is_cache ? "" : BOLD,
                 title);
}

/* Widen the canvas so that this node fits. This is a first pass, which draws nothing. */
static bindmap_status_t measure_node(const struct bm_node_usage *usage,
                                     const struct bm_alike_nodes *alike, void *context)
{
    (void) alike;
    struct cli_canvas *canvas = context;
    struct cli_boxes boxes;
    bindmap_status_t status = cli_boxes_make(usage, MAX_WIDTH, &boxes);
    if (status != BINDMAP_OK)
        return status;
    if (boxes.list[0].width > canvas->width)
        canvas->width = boxes.list[0].width;
    free(boxes.list);
    return BINDMAP_OK;
}

static bindmap_status_t put_node(const struct bm_node_usage *usage,
                                 const struct bm_alike_nodes *alike, void *context)
{
    struct cli_canvas *canvas = context;
    struct cli_boxes boxes;
    bindmap_status_t status = cli_boxes_make(usage, MAX_WIDTH, &boxes);
    if (status != BINDMAP_OK)
        return status;

    struct cli_phrase machine = cli_machine_phrase(usage);
    if (usage->machine->model[0])
        cli_append(&machine, "; %s", usage->machine->model);
    canvas->y += 10;
    cli_put_paragraph(canvas, 0, 14, INK, BOLD, cli_alike_phrase(usage->job, alike).text);
    cli_put_paragraph(canvas, 0, 12, GREY, "", machine.text);
    fprintf(canvas->out, "<g transform=\"translate(0 %d)\">\n", canvas->y + 6);
    for (const struct cli_box *box = boxes.list + 1; box < boxes.list + boxes.count; box++)
        if (box->type == CLI_BOX_FRAME)
            put_frame(canvas->out, box);
        else if (box->type == CLI_BOX_CORE)
            put_core(canvas, usage, box);
        else
            put_device(canvas->out, usage, box);
    fputs("</g>\n", canvas->out);
    canvas->y += 12 + boxes.list[0].height;
    free(boxes.list);
    return BINDMAP_OK;
}

/* ---- The page ---- */

static void put_key(struct cli_canvas *canvas, const struct bm_findings *findings)
{
    int warnings = findings->count - findings->error_count -
                   (bm_finding(findings, BM_FINDING_IDLE_CORES) != NULL) -
                   (bm_finding(findings, BM_FINDING_UNEVEN_RANKS) != NULL);
    const struct {
        bool is_shown;
        const char *fill, *stroke, *meaning;
    } entries[] = {
        {true, rank_colour(0), NULL, "rank on a core, or on one of its threads"},
        {canvas->has_idle, IDLE, NULL, "idle"},
        {canvas->has_foreign, FOREIGN, NULL, "not this job's"},
        {canvas->has_contested, CONTESTED, NULL, "contested"},
        {findings->error_count > 0, IDLE, mark_colours[CLI_MARK_ERROR], "error"},
        {warnings > 0, IDLE, mark_colours[CLI_MARK_WARNING], "warning"},
    };
    struct cli_box swatch = {CLI_BOX_CORE, .y = canvas->y + 6, .width = 14, .height = 14};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        if (!entries[i].is_shown)
            continue;
        put_rectangle(canvas->out, &swatch, entries[i].fill,
                      entries[i].stroke ? entries[i].stroke : "#9ca3af", entries[i].stroke ? 2 : 1);
        cli_put_text(canvas->out, swatch.x + 20, swatch.y + 11, 11, GREY, "", entries[i].meaning);
        swatch.x += 38 + 6 * (int) strlen(entries[i].meaning);
    }
    canvas->y += 24;
}

static void put_findings(struct cli_canvas *canvas, const struct bm_report *report)
{
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        const struct bm_finding *finding = bm_finding(&report->placement.findings, id);
        if (!finding)
            continue;
        const char *colour = mark_colours[finding->is_error ? CLI_MARK_ERROR : CLI_MARK_WARNING];
        struct cli_phrase title = {""};
        struct cli_phrase fix = {"Fix: "};
        cli_append(&title, "%s: %s: %s", bm_finding_severity(finding), bm_finding_name(id),
                   cli_affected_phrase(report, finding).text);
        cli_append(&fix, "%s", finding->fix);

        struct cli_box bar = {CLI_BOX_CORE, .y = canvas->y += 10, .width = 4};
        cli_put_paragraph(canvas, 12, 12, colour, BOLD, title.text);
        cli_put_paragraph(canvas, 12, 12, INK, "", finding->message);
        cli_put_paragraph(canvas, 12, 12, GREY, "", fix.text);
        bar.height = canvas->y - bar.y + 2;
        put_rectangle(canvas->out, &bar, colour, "none", 0);
    }
}

static bindmap_status_t put_run(struct cli_canvas *canvas, const struct bm_report *report)
{
    const struct bm_profile_run *run = &report->profile->run;
    if (run->command) {
        struct cli_phrase state = cli_state_phrase(report->profile);
        if (run->job[0])
            cli_append(&state, "; job %s", run->job);
        if (run->fault_count)
            cli_append(&state, "; %d faulty part%s", run->fault_count, bm_plural(run->fault_count));
        cli_put_paragraph(canvas, 0, 12, INK, "", cli_command_phrase(run).text);
        cli_put_paragraph(canvas, 0, 12, GREY, "", state.text);
    }
    return cli_put_time_chart(canvas, report);
}

static bindmap_status_t put_page(struct cli_canvas *canvas, const struct bm_report *report,
                                 bool all)
{
    const struct bm_findings *findings = &report->placement.findings;
    enum cli_mark mark = findings->count ? CLI_MARK_WARNING : CLI_MARK_NONE;
    cli_put_paragraph(canvas, 0, 18, INK, BOLD, cli_job_phrase(report).text);
    cli_put_paragraph(canvas, 0, 13, mark_colours[findings->error_count ? CLI_MARK_ERROR : mark],
                      BOLD, cli_summary_phrase(findings).text);
    bindmap_status_t status = report->profile ? put_run(canvas, report) : BINDMAP_OK;
    if (status == BINDMAP_OK)
        status = cli_visit_nodes(report, all, put_node, canvas);
    put_key(canvas, findings);
    put_findings(canvas, report);
    return status == BINDMAP_OK && report->profile ? cli_put_matrix(canvas, report) : status;
}

static void put_document(FILE *out, const struct cli_canvas *canvas, const char *page)
{
    int width = canvas->width + 2 * MARGIN;
    int height = canvas->y + 2 * MARGIN;
    fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\""
        " font-family=\"Helvetica, Arial, sans-serif\">\n"
        "<title>bindmap: where the ranks are</title>\n"
        "<pattern id=\"foreign\" width=\"5\" height=\"5\" patternUnits=\"userSpaceOnUse\""
        " patternTransform=\"rotate(45)\"><rect width=\"2\" height=\"5\" "
        "fill=\"#c5ccd6\"/></pattern>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
        "<g transform=\"translate(%d.5 %d.5)\">\n%s</g>\n</svg>\n",
        width, height, width, height, MARGIN, MARGIN, page);
}

bindmap_status_t cli_draw(FILE *out, const struct bm_report *report, bool all)
{
    /* The SVG header needs the height, which is known only after drawing. So the page is drawn into
     * memory first. */
    char *page = NULL;
    size_t size;
    struct cli_canvas canvas = {open_memstream(&page, &size), .width = MIN_WIDTH};
    if (!canvas.out)
        return bm_fail_memory();
    bindmap_status_t status = cli_visit_nodes(report, false, measure_node, &canvas);
    if (status == BINDMAP_OK)
        status = put_page(&canvas, report, all);
    bool is_whole = !ferror(canvas.out);
    if ((fclose(canvas.out) != 0 || !is_whole) && status == BINDMAP_OK)
        status = bm_fail_memory();
    if (status == BINDMAP_OK)
        put_document(out, &canvas, page);
    free(page);
    return status;
}
