/* Times collectives as programs call them: with derived types, with buffers that change from call
 * to call, and on communicators that last for one call. Rounds of MPI_X and PMPI_X alternate. A
 * round counts as the time of its slowest rank, and the median round is printed, in microseconds.
 *
 *   mpiexec -n 2 --bind-to core bindmap run -- bench/patterns [long]
 *
 * With long, the calls have 16 MiB; patterns.sh runs those beside other processes. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(NAME, ...) (ours ? MPI_##NAME(__VA_ARGS__) : PMPI_##NAME(__VA_ARGS__))
#define WORLD MPI_COMM_WORLD

enum {
    ROUNDS = 9,
    PARTICLE_BYTES = 32,
    BUFFER_BYTES = 16 << 20
};

static MPI_Datatype particle;
static char *in, *out;
static int rank, size;

static void struct_alltoall(bool ours, int bytes, int turn)
{
    (void) turn;
    CALL(Alltoall, in, bytes / PARTICLE_BYTES, particle, out, bytes / PARTICLE_BYTES, particle,
         WORLD);
}

static void struct_bcast(bool ours, int bytes, int turn)
{
    CALL(Bcast, in, bytes / PARTICLE_BYTES, particle, turn % size, WORLD);
}

static void changing_buffers(bool ours, int bytes, int turn)
{
    int offset = turn % 16 * 8192;
    CALL(Allreduce, in + offset, out + offset, bytes / 8, MPI_DOUBLE, MPI_SUM, WORLD);
}

/* Duplicates and splits take turns. */
static void new_communicator(bool ours, int bytes, int turn)
{
    MPI_Comm comm;
    if (turn % 2)
        CALL(Comm_dup, WORLD, &comm);
    else
        CALL(Comm_split, WORLD, 0, -rank, &comm);
    CALL(Allreduce, in, out, bytes / 8, MPI_DOUBLE, MPI_SUM, comm);
    CALL(Comm_free, &comm);
}

static void long_bcast(bool ours, int bytes, int turn)
{
    CALL(Bcast, in, bytes, MPI_BYTE, turn % size, WORLD);
}

static void long_alltoall(bool ours, int bytes, int turn)
{
    (void) turn;
    CALL(Alltoall, in, bytes / size, MPI_BYTE, out, bytes / size, MPI_BYTE, WORLD);
}

static const struct pattern {
    const char *name;
    void (*call)(bool ours, int bytes, int turn);
    int bytes, calls;
} patterns[] = {
    {"struct-alltoall", struct_alltoall, 48 << 10, 200},
    {"struct-bcast", struct_bcast, 2 << 20, 20},
    {"struct-bcast", struct_bcast, PARTICLE_BYTES, 5000},
    {"changing-buffers", changing_buffers, 8, 5000},
    {"new-communicator", new_communicator, 8, 500},
    {"bcast", long_bcast, BUFFER_BYTES, 4},
    {"alltoall", long_alltoall, BUFFER_BYTES, 4},
};

static int ascending(const void *a, const void *b)
{
    double x = *(const double *) a, y = *(const double *) b;
    return (x > y) - (x < y);
}

static void compare(const struct pattern *pattern)
{
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int ours = 0; ours < 2; ours++) {
            PMPI_Barrier(WORLD);
            double start = MPI_Wtime();
            for (int turn = 0; turn < pattern->calls; turn++)
                pattern->call(ours, pattern->bytes, turn);
            times[ours][round] = (MPI_Wtime() - start) / pattern->calls * 1e6;
        }
    }
    PMPI_Allreduce(MPI_IN_PLACE, times, 2 * ROUNDS, MPI_DOUBLE, MPI_MAX, WORLD);
    for (int ours = 0; ours < 2; ours++)
        qsort(times[ours], ROUNDS, sizeof(double), ascending);
    double alone = times[0][ROUNDS / 2], served = times[1][ROUNDS / 2];
    if (rank == 0)
        printf("%-18s %9d %10.3f %10.3f %7.2f\n", pattern->name, pattern->bytes, alone, served,
               alone / served);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Type_create_struct(2, (int[]){3, 2}, (MPI_Aint[]){0, 24},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &particle);
    MPI_Type_commit(&particle);
    if (!(in = malloc(BUFFER_BYTES)) || !(out = malloc(BUFFER_BYTES)))
        return MPI_Abort(WORLD, 3);
    memset(in, 0x3f, BUFFER_BYTES);
    memset(out, 0x3f, BUFFER_BYTES);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if ((patterns[i].bytes == BUFFER_BYTES) == (argc > 1))
            compare(&patterns[i]);
    MPI_Type_free(&particle);
    return MPI_Finalize();
}
