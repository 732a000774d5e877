/* Workloads in which the preload can only cost time. bench/costs.sh runs each with and without it.
 *
 *   costs hello          one allreduce; time the whole job
 *   costs churn CALLS    microseconds to make a communicator, sum on it CALLS times and free it
 *   costs helper         microseconds per step, with a busy thread on each rank's core
 *   costs ping           microseconds per round trip between ranks 0 and 1 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;

static double churn(int calls)
{
    double start = MPI_Wtime(), one = 1, sum;
    for (int i = 0; i < 1000; i++) {
        MPI_Comm comm;
        if (i % 2)
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        else
            MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
        for (int call = 0; call < calls; call++)
            MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
        MPI_Comm_free(&comm);
    }
    return (MPI_Wtime() - start) / 1000;
}

static void *spin(void *unused)
{
    for (;;)
        __asm__ volatile("");
    return unused;
}

/* Each step computes and then runs an allreduce. The ranks take turns to compute three times as
 * long, so the others wait while the helper thread competes for their core. */
static double helper(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, spin, NULL);
    double start = MPI_Wtime();
    int steps = 0;
    for (int done = 0; !done; steps++) {
        for (volatile int i = 0; i < (steps % size == rank ? 60000 : 20000); i++)
            continue;
        done = MPI_Wtime() - start > 0.5;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) / steps;
}

static double ping(void)
{
    double start = MPI_Wtime(), ball = 0;
    for (int i = 0; i < 200000; i++)
        if (i % 2 == rank)
            MPI_Send(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return (MPI_Wtime() - start) / 100000;
}

int main(int argc, char **argv)
{
    int level;
    double seconds = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (argc < 2)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    if (!strcmp(argv[1], "churn") && argc > 2)
        seconds = churn((int) strtol(argv[2], NULL, 10));
    else if (!strcmp(argv[1], "helper"))
        seconds = helper();
    else if (!strcmp(argv[1], "ping"))
        seconds = ping();
    if (rank == 0)
        printf("%.3f\n", seconds * 1e6);
    return MPI_Finalize();
}
