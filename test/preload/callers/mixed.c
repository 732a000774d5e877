/* Rank 0 makes its calls through binding.c, and the others make the same calls from C. */
#include "preload/collectives.h"

void mpi_allreduce_f08ts_(int *value);
void MPI_DIST_GRAPH_CREATE_ADJACENT_FTS(const int *weights, int *is_weighted);
extern int binding_unweighted;

int main(int argc, char **argv)
{
    int rank, size, is_weighted;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < ROUNDS; round++) {
        int value = round;
        if (rank == 0)
            mpi_allreduce_f08ts_(&value);
        else
            MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        CHECK(value == size * round);
    }
    MPI_DIST_GRAPH_CREATE_ADJACENT_FTS(&binding_unweighted, &is_weighted);
    CHECK(!is_weighted);
    return MPI_Finalize();
}
