/* threads COUNT SECONDS busy|dozing: a job for watcher.sh, whose ranks have COUNT threads each. A
 * dozing thread wakes ten times a second. The main thread dozes, and makes MPI calls meanwhile. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *run_thread(void *kind)
{
    for (volatile int is_busy = !strcmp(kind, "busy");;)
        if (!is_busy)
            usleep(100000);
    return NULL;
}

int main(int argc, char **argv)
{
    int level, rank, size;
    pthread_t thread;
    if (argc != 4)
        return 2;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long i = 1; i < strtol(argv[1], NULL, 10); i++)
        pthread_create(&thread, NULL, run_thread, argv[3]);
    /* Each rank sends to six others, as in a grid. */
    for (int step = 1; step <= 6; step++)
        MPI_Sendrecv_replace(&level, 1, MPI_INT, (rank + step) % size, 0,
                             (rank + 6 * size - step) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (double end = MPI_Wtime() + strtod(argv[2], NULL); MPI_Wtime() < end; usleep(100000))
        MPI_Barrier(MPI_COMM_SELF);
    return MPI_Finalize();
}
