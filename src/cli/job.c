/* Builds a subcommand's map and report from a running job, from a saved report, or from pretend
 * masks, which are CPU masks that the user gives in place of the ranks' real bindings. */
#include "cli/job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/live.h"
#include "cli/read/load.h"
#include "create/describe.h"
#include "launch/launcher.h"
#include "topo/discover.h"
#include "util/error.h"
#include "util/settings.h"

#define TOPOLOGY_VARIABLE "BINDMAP_TOPOLOGY"
#define CPUS_VARIABLE "BINDMAP_CPUS"

int cli_discover(const struct cli_source *source, bindmap_machine_t **discovery, uint32_t *flags)
{
    const char *description = source->topology ? source->topology : bm_setting(TOPOLOGY_VARIABLE);
    const char *origin = source->topology ? "--topology" : TOPOLOGY_VARIABLE;
    *flags = description ? BM_BIND_MAP_PRETEND_MACHINE : 0;
    return cli_status(bm_discover(description, discovery), description ? origin : NULL);
}

int cli_export_source(const struct cli_source *source)
{
    if ((source->topology && setenv(TOPOLOGY_VARIABLE, source->topology, 1) != 0) ||
        (source->cpus && setenv(CPUS_VARIABLE, source->cpus, 1) != 0))
        return cli_fail_here(CLI_FAILURE, "out of memory");
    return CLI_OK;
}

/* Create the map of a job on one node, with a rank for each mask in --cpus or BINDMAP_CPUS. This
 * does not start MPI. */
static int open_described(const struct cli_source *source, struct cli_job *job)
{
    const char *origin = source->cpus ? "--cpus" : CPUS_VARIABLE;
    const char *text = source->cpus ? source->cpus : bm_setting(CPUS_VARIABLE);
    struct bm_masks masks;
    int code = cli_status(bm_masks_parse(text, &masks), origin);
    if (code != CLI_OK)
        return code;

    bindmap_machine_t *discovery;
    uint32_t flags;
    code = cli_discover(source, &discovery, &flags);
    if (code == CLI_OK) {
        char name[BM_NAME_SIZE] = "pretend";
        if (!flags)
            gethostname(name, sizeof name - 1);
        flags |= BM_BIND_MAP_PRETEND_CPUS;
        code = cli_status(bm_map_describe_one(name, discovery, &masks, flags, &job->map), origin);
        free(discovery);
    }
    bm_masks_free(&masks);
    return code;
}

/* The library's error names the environment variable that it read. The user typed an option, so put
 * the option's name in its place. */
static void name_option_in_error(const char *variable, const char *option)
{
    if (strncmp(bindmap_last_error(), variable, strlen(variable)) == 0)
        bm_error_set("%s%s", option, bindmap_last_error() + strlen(variable));
}

/* Start MPI and create the map of MPI_COMM_WORLD. */
static int open_live(const struct cli_source *source, struct cli_job *job)
{
    if (!cli_live)
        return cli_restart_with_mpi();
    int code = cli_export_source(source);
    if (code != CLI_OK)
        return code;
    if (!cli_live->start())
        return cli_fail_here(CLI_FAILURE, "MPI_Init failed");
    job->is_live = true;

    bindmap_status_t status = bm_launcher_check(cli_live->size, cli_live->mpi_name);
    if (status != BINDMAP_OK) {
        cli_wait_for_printing_rank();
        return cli_status(status, NULL);
    }
    status = cli_live->create(&job->map);
    if (status != BINDMAP_OK && source->topology)
        name_option_in_error(TOPOLOGY_VARIABLE, "--topology");
    if (status != BINDMAP_OK && source->cpus)
        name_option_in_error(CPUS_VARIABLE, "--cpus");
    return cli_status(status, NULL);
}

int cli_job_open(const struct cli_source *source, struct cli_job *job)
{
    *job = (struct cli_job){0};
    if (source->from && (source->topology || source->cpus))
        return cli_fail(CLI_USAGE, "--from: a report has its own machines and masks; leave out %s",
                        source->topology ? "--topology" : "--cpus");
    if (source->from)
        return cli_status(cli_load_file(source->from, &job->map, &job->report), "--from");

    /* --cpus describes a whole job, which needs no MPI. So does BINDMAP_CPUS, unless a launcher has
     * started several ranks: it then replaces their masks, as it does in the library. */
    bool is_described =
        source->cpus || (bm_setting(CPUS_VARIABLE) && bm_launcher_detect().size <= 1);
    return is_described && !source->needs_mpi ? open_described(source, job)
                                              : open_live(source, job);
}

int cli_job_report(struct cli_job *job, int threads)
{
    if (job->is_live)
        return cli_status(cli_live->gather(job->map, threads, &job->report), NULL);

    bindmap_status_t status = BINDMAP_OK;
    if (job->report) {
        for (int rank = 0; threads && rank < bm_map_size(job->map); rank++)
            job->report->placement.ranks[rank].threads = threads;
    } else {
        status = bm_report_new(job->map, bm_launcher_detect().type->name, &job->report);
        if (status == BINDMAP_OK)
            status = bm_report_assign(job->report, threads ? threads : bm_default_threads(),
                                      bm_launcher_detect().granted_gpus);
    }
    return cli_status(status == BINDMAP_OK ? bm_report_finish(job->report) : status, NULL);
}

int cli_job_close(struct cli_job *job, int code)
{
    code = cli_flush(code);
    bm_report_free(job->report);
    bindmap_free(&job->map);
    if (job->is_live)
        code = cli_live->finish(code);
    *job = (struct cli_job){0};
    return code;
}
