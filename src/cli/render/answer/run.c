/* Words the state of a run, and folds its faulty parts. */
#include "cli/render/answer/run.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "cli/render/suggest.h"

#define COMMAND_BYTES 200
#define FAULT_LINES 4

struct cli_phrase cli_command_phrase(const struct bm_profile_run *run)
{
    struct cli_phrase phrase = {""};
    FILE *text = fmemopen(phrase.text, sizeof phrase.text - 1, "w");
    if (!text)
        return phrase;
    cli_print_command(text, run->command);
    fclose(text);
    if (strlen(phrase.text) > COMMAND_BYTES) {
        size_t end = COMMAND_BYTES;
        while (end > 0 && (phrase.text[end] & 0xc0) == 0x80)
            end--;
        phrase.text[end] = '\0';
        cli_append(&phrase, "...");
    }
    if (run->is_mpmd)
        cli_append(&phrase, " (on rank 0; some ranks have other commands)");
    return phrase;
}

struct cli_phrase cli_state_phrase(const struct bm_profile *profile)
{
    static const char *const states[BM_RUN_STATES] = {
        [BM_RUN_FINISHED] = "Finished after",
        [BM_RUN_RUNNING] = "Running for",
        [BM_RUN_STOPPED] = "Stopped without MPI_Finalize after",
    };
    const struct bm_profile_run *run = &profile->run;
    double seconds = bm_profile_longest_seconds(profile);
    /* The ranks' seconds leave out the pauses. The times of the run include them. */
    double elapsed = run->saved && run->started ? (double) (run->saved - run->started) : 0;
    struct cli_phrase phrase = {""};
    cli_append(&phrase, "%s %s", states[run->state],
               cli_seconds_phrase(elapsed > seconds + 2 ? elapsed : seconds).text);
    if (run->state != BM_RUN_FINISHED && run->saved)
        cli_append(&phrase, "; last saved %s ago",
                   cli_seconds_phrase(fmax(0, (double) (time(NULL) - run->saved))).text);
    return phrase;
}

static const char *name_of(const struct bm_report *report, const struct bm_part_fault *fault)
{
    return bindmap_node_name(report->placement.map, fault->node);
}

/* Describe the faults from first up to end that have the same cause as first, and return how many
 * they are. */
static int describe_faults(const struct bm_report *report, const struct bm_part_fault *first,
                           const struct bm_part_fault *end, struct cli_phrase *line)
{
    const struct bm_part_fault *last = first;
    int count = 0;
    for (const struct bm_part_fault *fault = first; fault < end; fault++)
        if (!strcmp(fault->why, first->why)) {
            last = fault;
            count++;
        }
    if (count == 1)
        cli_append(line, "The part of %s %s.", name_of(report, first), first->why);
    else
        cli_append(line, "The part of each of %d nodes (%s%s%s) %s.", count, name_of(report, first),
                   count > 2 ? " ... " : ", ", name_of(report, last), first->why);
    return count;
}

static bool is_among(const char *why, const char *const *causes, int count)
{
    while (count > 0 && strcmp(why, causes[count - 1]) != 0)
        count--;
    return count > 0;
}

void cli_print_faulty_parts(FILE *out, const struct bm_report *report)
{
    const struct bm_profile_run *run = &report->profile->run;
    bool folds = run->fault_count > FAULT_LINES;
    const char *causes[FAULT_LINES];
    int lines = 0, left = run->fault_count;
    for (int i = 0; i < run->fault_count && lines < FAULT_LINES; i++) {
        const struct bm_part_fault *fault = &run->faults[i];
        if (folds && is_among(fault->why, causes, lines))
            continue;
        causes[lines++] = fault->why;
        struct cli_phrase line = {""};
        left -= describe_faults(report, fault, folds ? run->faults + run->fault_count : fault + 1,
                                &line);
        fputs(cli_mark_style(out, CLI_MARK_WARNING), out);
        cli_print_text(out, line.text);
        fprintf(out, "%s\n", cli_style(out, CLI_RESET));
    }
    if (left > 0)
        fprintf(out, "%d more part%s faulty; 'bindmap show --json' lists all.\n", left,
                left == 1 ? " is" : "s are");
}

void cli_print_run(FILE *out, const struct bm_report *report)
{
    const struct bm_profile_run *run = &report->profile->run;
    if (!run->command)
        return;
    fprintf(out, "%sRun%s: ", cli_style(out, CLI_BOLD), cli_style(out, CLI_RESET));
    cli_print_text(out, cli_command_phrase(run).text);
    fputc('\n', out);

    struct cli_phrase start = {""};
    struct tm local;
    char date[64];
    if (run->started && localtime_r(&(time_t){run->started}, &local) &&
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", &local))
        cli_append(&start, "Started %s%s", date, run->job[0] ? " as job " : "");
    else if (run->job[0])
        cli_append(&start, "Job ");
    cli_append(&start, "%s", run->job);
    if (start.text[0]) {
        cli_print_text(out, start.text);
        fputs(".\n", out);
    }
    fprintf(out, "%s.\n", cli_state_phrase(report->profile).text);
    cli_print_faulty_parts(out, report);
}
