/* Ranks the remedies for a slow job by the share of its core time that each could win back. Most
 * come from a finding, and have its message and its fix. Two answer heavy communication. */
#include "cli/render/answer/actions.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/render/answer/shares.h"
#include "cli/render/suggest.h"
#include "report/seen.h"

#define MOST_ACTIONS 3
#define LINE_WIDTH 80
#define INDENT 3

/* The shares of the core time from which another order, or fewer ranks, are worth a try. */
#define LEAST_ORDER_GAIN 0.03
#define HEAVY_COMMUNICATION (1.0 / 3)

/* The actions are numbered like the findings, and these follow. */
enum {
    ACTION_ORDER = BM_FINDING_IDS,
    ACTION_FEWER_RANKS,
    ACTIONS
};

/* ---- Gains ---- */

/* The part of the contention that is due to rival, which is other ranks or other processes. */
static double contention_by(const struct bm_core_time *time, enum bm_rival rival)
{
    double both = time->queued[BM_RIVAL_OTHER_RANKS] + time->queued[BM_RIVAL_OTHER_PROCESSES];
    return both > 0 ? time->share[BM_CORES_CONTENDED] * time->queued[rival] / both : 0;
}

/* Return the most core time that fixing a finding can win, or 0 if the profile does not say. */
static double gain_of_finding(const struct cli_analysis *analysis, int id)
{
    const struct bm_core_time *time = &analysis->time;
    switch (id) {
    case BM_FINDING_OVERLAP:
        return contention_by(time, BM_RIVAL_OTHER_RANKS);
    case BM_FINDING_CPU_CONTENTION:
        return contention_by(time, BM_RIVAL_OTHER_PROCESSES);
    case BM_FINDING_UNEVEN_WORK:
        return time->share[BM_CORES_WAITING];
    case BM_FINDING_IDLE_CORES:
        return time->share[BM_CORES_IDLE];
    default:
        return 0;
    }
}

struct action {
    bool is_due;
    double gain; /* as in gain_of_finding */
    double weight;
};

/* Threads that take turns keep their core busy, so their loss hides in the useful time. Their time
 * in the queue stands in for it. An error of unknown cost comes before a warning. */
static struct action weigh_finding(const struct cli_analysis *analysis, int id)
{
    const struct bm_finding *finding = bm_finding(&analysis->report->placement.findings, id);
    const double *queued = analysis->time.queued;
    if (!finding || id == BM_FINDING_DEADLOCK || id == BM_FINDING_STALLED)
        return (struct action){false};
    double gain = gain_of_finding(analysis, id);
    double weight = id == BM_FINDING_TOO_MANY_THREADS
                        ? queued[BM_RIVAL_OWN_THREADS] + queued[BM_RIVAL_OTHER_RANKS]
                        : gain;
    return (struct action){true, gain, weight + (finding->is_error ? 1e-6 : 0)};
}

static void weigh_actions(const struct cli_analysis *analysis, struct action actions[ACTIONS])
{
    for (int id = 0; id < BM_FINDING_IDS; id++)
        actions[id] = weigh_finding(analysis, id);

    /* At best, the time of the communication falls with its bytes between nodes. */
    const struct cli_traffic_totals *traffic = &analysis->traffic;
    bool is_judged =
        analysis->time.seconds >= BM_LEAST_JUDGED_SECONDS && !bm_report_hangs(analysis->report);
    double communication = is_judged ? analysis->time.share[BM_CORES_COMMUNICATING] : 0;
    double by_order =
        communication * traffic->saved_bytes / fmax(1, traffic->bytes[CLI_BETWEEN_NODES]);
    double left = communication - by_order;
    actions[ACTION_ORDER] = (struct action){by_order >= LEAST_ORDER_GAIN, by_order, by_order};
    actions[ACTION_FEWER_RANKS] = (struct action){
        left >= HEAVY_COMMUNICATION && analysis->report->profile->rank_count > 1, left, left};
}

/* ---- Text ---- */

/* Print text from column on, with further lines indented, and end the line. */
static void print_wrapped(FILE *out, int column, const char *text)
{
    for (int start = column; *text; text += strspn(text, " ")) {
        struct cli_phrase word = {""};
        int length = (int) strcspn(text, " ");
        cli_append(&word, "%.*s", length, text);
        if (column > start && column + 1 + length > LINE_WIDTH)
            column = start = fprintf(out, "\n%*s", INDENT, "") - 1;
        else if (column > start)
            column += fprintf(out, " ");
        cli_print_text(out, word.text);
        column += length;
        text += length;
    }
    fputc('\n', out);
}

static void print_paragraph(FILE *out, const char *text)
{
    print_wrapped(out, fprintf(out, "%*s", INDENT, ""), text);
}

static void start_command(FILE *out)
{
    fprintf(out, "%*s", INDENT + 2, "");
}

static void end_with_program(FILE *out, const struct bm_report *report)
{
    char *const *command = bm_run_common_command(&report->profile->run);
    if (command && *command)
        cli_print_command(out, command);
    else
        fputs("PROGRAM", out);
    fputc('\n', out);
}

static bool starts_with(const char *text, const char *start)
{
    return *start && strncmp(text, start, strlen(start)) == 0;
}

/* A fix has only the options that matter. If they are a launcher's, make a whole launch line of
 * them, with the number of ranks and the program. */
static void print_fix_command(FILE *out, const struct bm_report *report, const char *command)
{
    const struct bm_syntax_row *launcher = &bm_syntaxes[report->placement.launcher];
    const char *placeholder = strstr(command, " PROGRAM");
    bool has_count = starts_with(command, launcher->per_node);
    bool has_launcher = starts_with(command, launcher->command);
    int length = (int) (placeholder ? (size_t) (placeholder - command) : strlen(command));
    struct cli_phrase line = {""};
    if (has_launcher && !has_count && report->placement.launcher != BM_SYNTAX_TORCHRUN) {
        int skipped = (int) strlen(launcher->command);
        cli_append(&line, "%s-n %d %.*s", launcher->command, report->profile->rank_count,
                   length > skipped ? length - skipped : 0, command + skipped);
    } else {
        cli_append(&line, "%.*s", length, command);
    }
    start_command(out);
    cli_print_text(out, line.text);
    fputc(placeholder || has_count || has_launcher ? ' ' : '\n', out);
    if (placeholder || has_count || has_launcher)
        end_with_program(out, report);
}

/* A profile that came through a pipe cannot be read again, so the user must fill in its path. */
static void print_top_command(FILE *out, const char *path)
{
    struct stat file;
    bool is_file = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    start_command(out);
    cli_print_command(out, (char *[]){"bindmap", "top", is_file ? (char *) path : "PROFILE", NULL});
    fputc('\n', out);
}

/* A fix reads "GOAL: COMMAND". If it has no command, the ranks' own figures are the next step. */
static void print_finding(FILE *out, const struct cli_analysis *analysis, int id)
{
    const struct bm_finding *finding = &analysis->report->placement.findings.of[id];
    const char *colon = NULL;
    for (const char *at = finding->fix; (at = strstr(at, ": ")); at++)
        colon = at;
    struct cli_phrase text = {""};
    cli_append(&text, "%s %.*s%s", finding->message,
               (int) (colon ? (size_t) (colon - finding->fix) : strlen(finding->fix)), finding->fix,
               colon ? ":" : " This lists each rank's time:");
    print_paragraph(out, text.text);
    if (colon)
        print_fix_command(out, analysis->report, colon + strlen(": "));
    else
        print_top_command(out, analysis->path);
}

static void print_order(FILE *out, const struct cli_analysis *analysis)
{
    const struct cli_traffic_totals *traffic = &analysis->traffic;
    struct cli_phrase text = {""};
    cli_append(&text,
               "Another order of the ranks would keep %.0f%% of the network's bytes on the nodes:",
               100 * traffic->saved_bytes / traffic->bytes[CLI_BETWEEN_NODES]);
    print_paragraph(out, text.text);
    fprintf(out, "%*s", INDENT, "");
    cli_suggest_order(out, analysis->report, analysis->path,
                      bm_run_common_command(&analysis->report->profile->run));
}

static void print_fewer_ranks(FILE *out, const struct cli_analysis *analysis)
{
    const struct bm_report *report = analysis->report;
    const char *launcher = bm_syntaxes[report->placement.launcher].command;
    struct cli_phrase text = {"Even the busiest rank spends much of its time in MPI"};
    if (report->profile->call_count > 0)
        cli_append(&text, ", where %s takes most", report->profile->calls[0].name);
    cli_append(&text, ". Half as many ranks may take hardly longer:");
    print_paragraph(out, text.text);
    start_command(out);
    fprintf(out, "%s-n %d bindmap run -- ",
            *launcher && report->placement.launcher != BM_SYNTAX_TORCHRUN ? launcher : "mpiexec ",
            report->profile->rank_count / 2);
    end_with_program(out, report);
}

static void print_action(FILE *out, const struct cli_analysis *analysis, int number, int id,
                         int percent)
{
    const char *name = id == ACTION_ORDER         ? "rank order"
                       : id == ACTION_FEWER_RANKS ? "communication"
                                                  : bm_finding_name(id);
    fprintf(out, "%d. %s%s%s", number, cli_style(out, CLI_BOLD), name, cli_style(out, CLI_RESET));
    if (id < BM_FINDING_IDS) {
        const struct bm_report *report = analysis->report;
        fputs(", ", out);
        cli_print_text(out, cli_affected_phrase(report, &report->placement.findings.of[id]).text);
    }
    if (percent > 0)
        fprintf(out, ": up to %d%% of the core time", percent);
    fputc('\n', out);
    if (id == ACTION_ORDER)
        print_order(out, analysis);
    else if (id == ACTION_FEWER_RANKS)
        print_fewer_ranks(out, analysis);
    else
        print_finding(out, analysis, id);
}

/* Round a gain. If it is a whole share of the core time, it gets the figure printed for that. */
static int percent_of(const struct cli_analysis *analysis, double gain)
{
    int percent[BM_CORE_USES];
    cli_round_shares(&analysis->time, percent);
    for (int use = BM_CORES_WAITING; use < BM_CORE_USES; use++)
        if (fabs(gain - analysis->time.share[use]) < 1e-9)
            return percent[use];
    return (int) (100 * gain);
}

void cli_print_actions(FILE *out, const struct cli_analysis *analysis)
{
    struct action actions[ACTIONS];
    weigh_actions(analysis, actions);
    int printed = 0;
    while (printed < MOST_ACTIONS) {
        int best = -1;
        for (int id = 0; id < ACTIONS; id++)
            if (actions[id].is_due && (best < 0 || actions[id].weight > actions[best].weight))
                best = id;
        if (best < 0)
            break;
        if (printed++ == 0)
            fprintf(out, "%sWhat would help%s, the largest gain first:\n", cli_style(out, CLI_BOLD),
                    cli_style(out, CLI_RESET));
        print_action(out, analysis, printed, best, percent_of(analysis, actions[best].gain));
        actions[best].is_due = false;
    }
    if (printed)
        fputc('\n', out);
}
