/* bindmap top: shows what the ranks of a profiled job are doing, and refreshes that on a
 * terminal. */
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cli/cli.h"
#include "cli/read/load.h"
#include "cli/render/answer/run.h"
#include "cli/render/top.h"
#include "cli/render/waits.h"
#include "cli/top/screen.h"
#include "util/error.h"

#define REFRESH_SECONDS 1.0

/* After reading a profile, wait at least this many times as long. That leaves most of a shared
 * login node to others, also for a job of many nodes. */
#define REST_FACTOR 4

struct watch {
    const char *path;
    bool all;
    bindmap_t *map;
    struct bm_report *report; /* the latest that could be read, or NULL */
    struct cli_screen screen;
};

static bindmap_status_t load(struct watch *watch)
{
    bm_report_free(watch->report);
    bindmap_free(&watch->map);
    watch->report = NULL;
    bindmap_status_t status = cli_load_file(watch->path, &watch->map, &watch->report);
    if (status == BINDMAP_OK && !watch->report->profile)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s is a report and no profile; start the job with 'bindmap run --profile'",
                       watch->path);
    return status == BINDMAP_OK ? bm_report_finish(watch->report) : status;
}

static bindmap_status_t print_section(FILE *out, const struct watch *watch,
                                      enum cli_section section)
{
    if (section == CLI_SECTION_TABLE)
        return cli_print_top(out, watch->report, watch->all);
    if (section == CLI_SECTION_RUN) {
        cli_print_run(out, watch->report);
        fprintf(out, "%s.\n", cli_job_phrase(watch->report).text);
    } else {
        cli_print_waits(out, watch->report->profile);
    }
    return BINDMAP_OK;
}

static bindmap_status_t print_once(const struct watch *watch)
{
    print_section(stdout, watch, CLI_SECTION_RUN);
    fputc('\n', stdout);
    bindmap_status_t status = print_section(stdout, watch, CLI_SECTION_TABLE);
    return status == BINDMAP_OK ? print_section(stdout, watch, CLI_SECTION_WAITS) : status;
}

/* ---- On a terminal ---- */

/* Replace a section of the screen with its text for the latest report, or else with notice. */
static bindmap_status_t fill_section(struct watch *watch, enum cli_section section,
                                     const char *notice)
{
    char **text = &watch->screen.text[section];
    size_t size;
    free(*text);
    *text = NULL;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return bm_fail_memory();
    bindmap_status_t status = BINDMAP_OK;
    if (notice)
        cli_print_text(out, notice);
    else
        status = print_section(out, watch, section);
    return fclose(out) == 0 ? status : bm_fail_memory();
}

static bool is_absent(const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 && errno == ENOENT;
}

/* Read the profile again. A file that is not there yet is waited for. So is one that could be read
 * earlier, as a shared file system can fail for a moment; its last table then stays. */
static bindmap_status_t refresh(struct watch *watch, bool *is_finished)
{
    struct cli_phrase notice = {""};
    bool is_awaited = is_absent(watch->path);
    bindmap_status_t status = is_awaited ? BINDMAP_ERR_INPUT : load(watch);
    if (is_awaited)
        cli_append(&notice, "Waiting for %s to appear; q quits.", watch->path);
    else if (status != BINDMAP_OK && watch->screen.text[CLI_SECTION_TABLE])
        cli_append(&notice, "Trying again: %s", bindmap_last_error());
    if (notice.text[0])
        return fill_section(watch, CLI_SECTION_RUN, notice.text);

    *is_finished = status == BINDMAP_OK && watch->report->profile->run.state == BM_RUN_FINISHED;
    for (int section = 0; section < CLI_SECTIONS && status == BINDMAP_OK && !*is_finished;
         section++)
        status = fill_section(watch, (enum cli_section) section, NULL);
    return status;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double) time.tv_sec + 1e-9 * (double) time.tv_nsec;
}

/* Draw the screen, and again after each key, until deadline. Returns false if the user quits. */
static bool show_until(struct cli_screen *screen, double deadline)
{
    for (;;) {
        cli_screen_draw(stdout, screen, cli_terminal_size());
        enum cli_event event = cli_terminal_wait(fmax(0, deadline - now()));
        if (event == CLI_EVENT_TIME || event == CLI_EVENT_QUIT || ferror(stdout))
            return event == CLI_EVENT_TIME && !ferror(stdout);
        screen->scrolled +=
            (event == CLI_EVENT_DOWN) - (event == CLI_EVENT_UP) +
            screen->page * ((event == CLI_EVENT_PAGE_DOWN) - (event == CLI_EVENT_PAGE_UP));
    }
}

/* The totals of a job that has finished are printed on the normal screen, where they stay. */
static bindmap_status_t watch_on_terminal(struct watch *watch)
{
    bool is_finished = false;
    double start = now();
    bindmap_status_t status = refresh(watch, &is_finished);
    if (status == BINDMAP_OK && !is_finished) {
        cli_terminal_open();
        while (status == BINDMAP_OK && !is_finished &&
               show_until(&watch->screen,
                          now() + fmax(REFRESH_SECONDS, REST_FACTOR * (now() - start)))) {
            start = now();
            status = refresh(watch, &is_finished);
        }
        cli_terminal_close();
    }
    return status == BINDMAP_OK && is_finished ? print_once(watch) : status;
}

/* ---- The command ---- */

/* Standard input and a pipe can be read only once. */
static bool can_be_read_again(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && (stat(path, &file) != 0 || S_ISREG(file.st_mode));
}

/* Options can stand before and after the file. */
static int parse(const struct cli_syntax *syntax, int argc, char **argv, const char **path)
{
    int operand, code = cli_parse(syntax, argc, argv, &operand);
    if (code != CLI_CONTINUE)
        return code;
    if (operand == argc)
        return cli_fail(CLI_USAGE, "top: name the file of 'bindmap run --profile', as in "
                                   "'bindmap top job.json'");
    *path = argv[operand];
    optind = operand + 1;
    return optind < argc ? cli_parse(syntax, argc, argv, NULL) : CLI_CONTINUE;
}

int cli_top(int argc, char **argv)
{
    struct watch watch = {0};
    const struct cli_option options[] = {
        {"all", NULL, "do not fold alike ranks and nodes", .flag = &watch.all},
        {0},
    };
    const struct cli_syntax syntax = {
        "bindmap top [OPTION...] FILE",
        "Watch a job that runs under 'bindmap run --profile FILE', from any machine that sees the\n"
        "file: each rank's CPUs, their use, its memory and its current call, and who waits for\n"
        "whom. On a terminal it refreshes until the job has finished, or until q is pressed.\n"
        "Into a pipe it prints once.",
        options,
    };
    int code = parse(&syntax, argc, argv, &watch.path);
    if (code != CLI_CONTINUE || !cli_is_printing_rank())
        return code == CLI_CONTINUE ? CLI_OK : code;

    bindmap_status_t status;
    if (cli_terminal_can_refresh() && can_be_read_again(watch.path))
        status = watch_on_terminal(&watch);
    else if ((status = load(&watch)) == BINDMAP_OK)
        status = print_once(&watch);
    for (int section = 0; section < CLI_SECTIONS; section++)
        free(watch.screen.text[section]);
    bm_report_free(watch.report);
    bindmap_free(&watch.map);
    return cli_status(status, "top");
}
