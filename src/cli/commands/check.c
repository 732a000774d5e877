/* bindmap check: prints the findings about a job's placement, and exits with 1 on a fault. */
#include <stdlib.h>

#include "cli/job.h"
#include "cli/render/output.h"
#include "place/variables.h"

static int print_findings(const struct cli_output *output, const struct bm_report *report,
                          bool is_strict)
{
    int code = cli_output(output, report);
    int faults =
        is_strict ? report->placement.findings.count : report->placement.findings.error_count;
    return code == CLI_OK && faults ? CLI_FAULT : code;
}

/* Pass --within on as `run --place` would. */
static int export_within(const char *list, const struct cli_source *source)
{
    if (source->from)
        return cli_fail(CLI_USAGE, "--from: a report has its own CPUs; leave out --within");
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    bindmap_status_t status = cpus ? bm_cpulist_parse(list, cpus) : bm_fail_memory();
    hwloc_bitmap_free(cpus);
    if (status == BINDMAP_OK && setenv(BM_VARIABLE_WITHIN, list, 1) != 0)
        status = bm_fail_memory();
    return cli_status(status, "--within");
}

int cli_check(int argc, char **argv)
{
    struct cli_source source = {0};
    struct cli_output output = {.only_findings = true};
    bool is_strict = false;
    int threads = 0;
    const char *within = NULL;
    const struct cli_option options[] = {
        {"strict", NULL, "let warnings give exit status 1 too", .flag = &is_strict},
        CLI_THREADS_OPTION(threads),
        {"within", "CPUS", "the job is meant to use only these CPUs, as in 'plan'",
         .text = &within},
        CLI_OUTPUT_OPTIONS(output),
        CLI_FROM_OPTION(source),
        CLI_TOPOLOGY_OPTION(source),
        CLI_CPUS_OPTION(source),
        {0},
    };
    const struct cli_syntax syntax = {
        "[mpiexec -n N] bindmap check [OPTION...]",
        "Find faults in the placement of the ranks, and say how to fix them. An error gives exit\n"
        "status 1. Start it as you would start your program; with --cpus or --from it needs no\n"
        "launcher.",
        options,
    };
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE || (within && (code = export_within(within, &source)) != CLI_OK))
        return code;

    struct cli_job job;
    code = cli_job_open(&source, &job);
    if (code == CLI_OK)
        code = cli_job_report(&job, threads);
    if (code == CLI_OK && job.report)
        code = print_findings(&output, job.report, is_strict);
    return cli_job_close(&job, code);
}
