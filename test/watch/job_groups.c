/* Collectives on the rows and columns of a grid of 2 by 3 ranks, and some MPI-IO. record.sh works
 * out their bytes by hand. */
#include "support/program.h"

int main(int argc, char **argv)
{
    static char in[3000], out[3000];
    MPI_Comm row, column, copy;
    MPI_File file;
    MPI_Init(&argc, &argv);
    int rank = rank_in(WORLD);
    MPI_Comm_split(WORLD, rank / 3, rank % 3 == 1 ? -1 : rank, &row);
    MPI_Comm_split(WORLD, rank % 3, rank, &column);
    MPI_Comm_dup(column, &copy);

    MPI_Alltoall(in, 1000, MPI_CHAR, out, 1000, MPI_CHAR, row);
    MPI_Allgather(in, 100, MPI_CHAR, out, 100, MPI_CHAR, row);
    MPI_Bcast(in, 10, MPI_CHAR, 1, row);
    MPI_Allreduce(in, out, 2, MPI_INT, MPI_SUM, column);
    MPI_Gather(in, 300, MPI_CHAR, out, 300, MPI_CHAR, 1, copy);
    MPI_Alltoall(in, 500, MPI_CHAR, out, 500, MPI_CHAR, WORLD);
    MPI_Comm_free(&row);
    MPI_Comm_free(&column);
    MPI_Comm_free(&copy);

    MPI_File_open(WORLD, "groups.data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 40 * (MPI_Offset) rank, in, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
