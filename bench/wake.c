/* Times how long a rank takes to return from a wait once it has work, and how fast a long message
 * moves after a wait. On 2 ranks, rank 0 computes with its threads while rank 1 waits. Prints the
 * median and the 90th percentile of the delay in microseconds, and then the median for 16 MiB.
 *
 * With the argument "unseen", rank 0 imitates a sender on another node. It sends through PMPI_Send,
 * which wakes nobody, and rank 1 receives from any source. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    ROUNDS = 201,
    LONG_BYTES = 16 << 20
};

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec * 1e6 + (double) now.tv_nsec / 1e3;
}

static void compute_for(double duration)
{
    double end = microseconds() + duration;
#pragma omp parallel
    while (microseconds() < end)
        continue;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) -
           (*(const double *) a < *(const double *) b);
}

/* The message starts with the time at which it was sent. Rank 0 computes again after a short one.
 */
static void time_messages(int rank, bool is_unseen, double *message, int bytes, double *delays)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0) {
            compute_for(2000 + round);
            *message = microseconds();
            (is_unseen ? PMPI_Send : MPI_Send)(message, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            compute_for(1000);
        } else {
            MPI_Recv(message, bytes, MPI_BYTE, is_unseen ? MPI_ANY_SOURCE : 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
            delays[round] = microseconds() - *message;
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    qsort(delays, ROUNDS, sizeof *delays, compare);
}

int main(int argc, char **argv)
{
    static double message[LONG_BYTES / sizeof(double)], brief[ROUNDS], lengthy[ROUNDS];
    int rank, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    time_messages(rank, argc > 1, message, sizeof *message, brief);
    time_messages(rank, argc > 1, message, LONG_BYTES, lengthy);
    if (rank == 1)
        printf("%.0f %.0f %.0f\n", brief[ROUNDS / 2], brief[ROUNDS * 9 / 10], lengthy[ROUNDS / 2]);
    return MPI_Finalize();
}
