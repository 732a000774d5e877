/* What the command does through MPI.
 *
 * The command is linked twice. bindmap-main has no MPI, and runs all that needs none. When it finds
 * that it needs MPI, it hands its arguments to bindmap-mpi, which loads an MPI and the command's
 * module from the back end for that MPI. That module starts the command again from its beginning.
 */
#ifndef BM_CLI_LIVE_H
#define BM_CLI_LIVE_H

#include "report/report.h"

struct cli_live {
    const char *mpi_name;
    int size, rank; /* in MPI_COMM_WORLD; both are 0 until MPI has started */

    /* Start MPI. Returns false if that failed. */
    bool (*start)(void);

    /* These are collective over MPI_COMM_WORLD. The first three are bindmap_create,
     * bm_report_gather and bm_comm_agree. finish ends MPI, and returns the highest of all ranks'
     * exit codes. */
    bindmap_status_t (*create)(bindmap_t **map);
    bindmap_status_t (*gather)(const bindmap_t *map, int threads, struct bm_report **report);
    bindmap_status_t (*agree)(bindmap_status_t status);
    int (*finish)(int code);

    /* The subcommands that consist of MPI calls. */
    int (*bench)(int argc, char **argv), (*tune)(int argc, char **argv);
};

/* This is NULL in bindmap-main. */
extern const struct cli_live *cli_live;

/* The arguments with which the process was started. */
extern char **cli_arguments;

/* Replace this process by bindmap-mpi. Returns only on failure, with an exit code. */
int cli_restart_with_mpi(void);

/* Run the command, and return its exit code. */
int cli_main(int argc, char **argv);

/* The same with MPI. It is the entry point of the back end's module. */
int bindmap_command(int argc, char **argv);

#endif
