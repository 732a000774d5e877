/* The job that a subcommand looks at: a live one, a pretend one or a saved one. */
#ifndef BM_CLI_JOB_H
#define BM_CLI_JOB_H

#include "cli/cli.h"
#include "report/report.h"

/* The options that say where the job comes from. Each string is NULL if it was not given. */
struct cli_source {
    const char *topology;
    const char *cpus;
    const char *from;
    bool needs_mpi; /* start MPI even if --cpus is given */
};

/* Entries for an array of struct cli_option; source is a struct cli_source. */
#define CLI_TOPOLOGY_OPTION(source)                                                                \
    {                                                                                              \
        "topology", "MACHINE", "pretend machine: hwloc XML, or like 'pack:2 core:4 pu:2'",         \
            .text = &(source).topology                                                             \
    }
#define CLI_CPUS_OPTION(source)                                                                    \
    {                                                                                              \
        "cpus", "MASKS", "pretend mask of each rank, like 0-3:4-7:8,10", .text = &(source).cpus    \
    }
#define CLI_FROM_OPTION(source)                                                                    \
    {                                                                                              \
        "from", "FILE", "read a saved report ('-' is standard input)", .text = &(source).from      \
    }

#define CLI_THREADS_OPTION(threads)                                                                \
    {                                                                                              \
        "threads", "K", "threads of each rank (default: OMP_NUM_THREADS or the like)",             \
            .number = &(threads), .min = 1, .max = BM_MAX_THREADS                                  \
    }

struct cli_job {
    bindmap_t *map;
    struct bm_report *report; /* see cli_job_report */
    bool is_live;             /* MPI is running, and map is that of MPI_COMM_WORLD */
};

/* Get the job's map. All ranks call it and get the same exit code; a failure has been printed.
 * Call cli_job_close afterwards in either case. */
int cli_job_open(const struct cli_source *source, struct cli_job *job);

/* Build job->report; in a live job only rank 0 gets one. If threads is not 0, it replaces each
 * rank's own thread count. All ranks call this. Returns an exit code, and has printed any
 * failure. */
int cli_job_report(struct cli_job *job, int threads);

/* Flush the output, free the job and finalize MPI. Returns the highest code of all ranks. */
int cli_job_close(struct cli_job *job, int code);

/* Discover the machine that --topology or BINDMAP_TOPOLOGY describes, or else the local one. *flags
 * gets BM_BIND_MAP_PRETEND_MACHINE or 0. Free *discovery with free(). Returns an exit code, and has
 * printed any failure. */
int cli_discover(const struct cli_source *source, bindmap_machine_t **discovery, uint32_t *flags);

/* Set BINDMAP_TOPOLOGY and BINDMAP_CPUS from --topology and --cpus, so that the library reads them.
 * Returns an exit code. */
int cli_export_source(const struct cli_source *source);

#endif
