/* bindmap show: prints where every rank of a running, pretend or saved job is. */
#include "cli/job.h"
#include "cli/render/output.h"

int cli_show(int argc, char **argv)
{
    struct cli_source source = {0};
    struct cli_output output = {0};
    int threads = 0;
    const struct cli_option options[] = {
        CLI_OUTPUT_OPTIONS(output),  CLI_THREADS_OPTION(threads), CLI_FROM_OPTION(source),
        CLI_TOPOLOGY_OPTION(source), CLI_CPUS_OPTION(source),     {0},
    };
    const struct cli_syntax syntax = {
        "[mpiexec -n N] bindmap show [OPTION...]",
        "Print where every rank is. Start it as you would start your program.\n"
        "With --cpus or --from it needs no launcher.\n"
        "For a profile it first says how much of the job's core time was useful, where the rest\n"
        "went, and what would help.",
        options,
    };
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;

    output.from = source.from;
    struct cli_job job;
    code = cli_job_open(&source, &job);
    if (code == CLI_OK)
        code = cli_job_report(&job, threads);
    if (code == CLI_OK && job.report)
        code = cli_output(&output, job.report);
    return cli_job_close(&job, code);
}
