/* An MPI program that survives trouble, and ends with status 0:
 *     survivor errors    makes calls that are refused, with an error handler of its own
 *     survivor death     loses its last rank, which needs an MPI with fault tolerance */
#include <signal.h>

#include "support/program.h"

static int error_count;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void) comm, (void) code;
    error_count++;
}

int main(int argc, char **argv)
{
    MPI_Comm comm;
    MPI_Errhandler handler;
    int own, ranks, value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &ranks);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    if (!strcmp(argv[1], "errors")) {
        MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, comm);
        MPI_Bcast(&value, 1, MPI_DATATYPE_NULL, 0, comm);
        MPI_Irecv(&value, 1, MPI_INT, 0, 0, comm, NULL);
        MPI_Comm_free(&comm);
    } else {
        MPI_Barrier(comm);
        if (own == ranks - 1)
            raise(SIGKILL);
        MPI_Barrier(comm);
    }
    if (own == 0)
        printf("%d errors\n", error_count);
    return MPI_Finalize();
}
