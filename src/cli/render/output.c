/* Prints a report in the form that the options of show, check or plan ask for. */
#include "cli/render/output.h"

#include "cli/cli.h"
#include "cli/render/answer/run.h"
#include "cli/render/phrases.h"
#include "util/file.h"

static void print_finding(const struct bm_report *report, int id)
{
    const struct bm_finding *finding = &report->placement.findings.of[id];
    printf("%s%s: %s%s: ",
           cli_mark_style(stdout, finding->is_error ? CLI_MARK_ERROR : CLI_MARK_WARNING),
           bm_finding_severity(finding), bm_finding_name(id), cli_style(stdout, CLI_RESET));
    cli_print_text(stdout, cli_affected_phrase(report, finding).text);
    fputs("\n  ", stdout);
    cli_print_text(stdout, finding->message);
    fputs("\n  Fix: ", stdout);
    cli_print_text(stdout, finding->fix);
    fputs("\n\n", stdout);
}

static bindmap_status_t print(const struct cli_output *output, const struct bm_report *report)
{
    const struct bm_findings *findings = &report->placement.findings;
    if (output->json)
        return bm_report_write(stdout, report);
    if (output->only_findings) {
        if (report->profile)
            cli_print_faulty_parts(stdout, report);
        for (int id = 0; id < BM_FINDING_IDS; id++)
            if (bm_finding(findings, id))
                print_finding(report, id);
        cli_print_summary(stdout, cli_job_phrase(report).text, findings, ".");
        return BINDMAP_OK;
    }
    return report->profile ? cli_print_profile(stdout, report, output->from, output->all)
                           : cli_print_table(stdout, report, output->all);
}

static bindmap_status_t draw(const struct cli_output *output, const struct bm_report *report)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(output->svg, &file);
    return status == BINDMAP_OK ? bm_file_close(&file, cli_draw(file.out, report, output->all))
                                : status;
}

int cli_output(const struct cli_output *output, const struct bm_report *report)
{
    if (!cli_is_printing_rank())
        return CLI_OK;
    int code = output->svg ? cli_status(draw(output, report), "--svg") : CLI_OK;
    return code == CLI_OK ? cli_status(print(output, report), NULL) : code;
}
