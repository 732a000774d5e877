/* The entry point of a back end's command module, and the MPI calls that it gives the command. */
#include <mpi.h>

#include "bindmap_mpi.h"
#include "cli/cli.h"
#include "cli/live.h"
#include "comm/exchange.h"
#include "comm/report.h"
#include "comm/running.h"

static struct cli_live live;

static bool start(void)
{
    if (MPI_Init(NULL, NULL) != MPI_SUCCESS)
        return false;
    MPI_Comm_size(MPI_COMM_WORLD, &live.size);
    MPI_Comm_rank(MPI_COMM_WORLD, &live.rank);
    return true;
}

static bindmap_status_t create(bindmap_t **map)
{
    return bindmap_create(MPI_COMM_WORLD, 0, map);
}

static bindmap_status_t agree(bindmap_status_t status)
{
    return bm_comm_agree(MPI_COMM_WORLD, status);
}

static int finish(int code)
{
    PMPI_Allreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return code;
}

int bindmap_command(int argc, char **argv)
{
    live = (struct cli_live){.mpi_name = bm_running_mpi()->name,
                             .start = start,
                             .create = create,
                             .gather = bm_report_gather,
                             .agree = agree,
                             .finish = finish,
                             .bench = cli_bench,
                             .tune = cli_tune};
    cli_live = &live;
    return cli_main(argc, argv);
}
