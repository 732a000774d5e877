/* Times an 8-byte ping-pong between two ranks, through PMPI_ and through MPI_ in alternating
 * rounds. Prints the median microseconds of a round trip for PMPI_ and for MPI_, and the median
 * ratio of the second to the first. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 101
#define TRIPS 2000

static double time_round_trips(int rank, __typeof__(MPI_Send) *send, __typeof__(MPI_Recv) *receive,
                               MPI_Comm comm)
{
    double ball = 0, start = MPI_Wtime();
    for (int hit = 0; hit < 2 * TRIPS; hit++) {
        if (hit % 2 == rank)
            send(&ball, 1, MPI_DOUBLE, !rank, 0, comm);
        else
            receive(&ball, 1, MPI_DOUBLE, !rank, 0, comm, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) * 1e6 / TRIPS;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) -
           (*(const double *) a < *(const double *) b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm comm;
    double direct[ROUNDS], ours[ROUNDS], ratios[ROUNDS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm); /* so that a profile must translate its ranks */
    for (int round = 0; round < ROUNDS; round++) {
        direct[round] = time_round_trips(rank, PMPI_Send, PMPI_Recv, comm);
        ours[round] = time_round_trips(rank, MPI_Send, MPI_Recv, comm);
        ratios[round] = ours[round] / direct[round];
    }
    if (rank == 0)
        printf("%.3f %.3f %.3f\n", median(direct), median(ours), median(ratios));
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
