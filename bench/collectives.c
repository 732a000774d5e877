/* Time MPI_X beside PMPI_X, in alternating rounds of one run.
 *
 *   mpiexec -n 2 --bind-to core bindmap run -- bench/collectives [-c NAME] [-s BYTES] [-r ROUNDS]
 *
 * -c and -s pick one collective and one size; -a adds the collectives outside the headline figure;
 * -m first spawns a child and merges with it. Roots rotate. A short call is timed in a batch, and a
 * long one alone, after its input has been rewritten. A round counts as its slowest rank, and the
 * median round is printed, in microseconds. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    ALLGATHER,
    ALLTOALL,
    HEADLINE,
    GATHER = HEADLINE,
    SCATTER,
    REDUCE_SCATTER,
    ALL
};
static const char *const names[ALL] = {"barrier",   "bcast",     "reduce",
                                       "allreduce", "allgather", "alltoall",
                                       "gather",    "scatter",   "reduce_scatter_block"};
static const long sizes[] = {8, 72, 512, 3000, 16384, 65536, 200000, 1048576, 5000000, 16777216};

#define REWRITE_FROM 16384
#define MAX_ROUNDS 101

static MPI_Comm comm;
static int ranks, turn;
static double *in, *out;

#define EITHER(name, ...) (ours ? name(__VA_ARGS__) : P##name(__VA_ARGS__))

static int call(int collective, int count, bool ours)
{
    int root = turn = turn + 1 < ranks ? turn + 1 : 0;
    MPI_Datatype type = MPI_DOUBLE;
    switch (collective) {
    case BARRIER:
        return EITHER(MPI_Barrier, comm);
    case BCAST:
        return EITHER(MPI_Bcast, in, count, type, root, comm);
    case REDUCE:
        return EITHER(MPI_Reduce, in, out, count, type, MPI_SUM, root, comm);
    case ALLREDUCE:
        return EITHER(MPI_Allreduce, in, out, count, type, MPI_SUM, comm);
    case ALLGATHER:
        return EITHER(MPI_Allgather, in, count, type, out, count, type, comm);
    case ALLTOALL:
        return EITHER(MPI_Alltoall, in, count, type, out, count, type, comm);
    case GATHER:
        return EITHER(MPI_Gather, in, count, type, out, count, type, root, comm);
    case SCATTER:
        return EITHER(MPI_Scatter, in, count, type, out, count, type, root, comm);
    default:
        return EITHER(MPI_Reduce_scatter_block, in, out, count, type, MPI_SUM, comm);
    }
}

/* Seconds for one call on the slowest rank. */
static double time_round(int collective, long bytes, int calls, bool ours)
{
    bool has_blocks =
        collective == ALLTOALL || collective == SCATTER || collective == REDUCE_SCATTER;
    int count = (int) (bytes / 8), batch = bytes < REWRITE_FROM ? calls : 1;
    double total = 0;
    for (int done = 0; done < calls; done += batch) {
        for (long i = 0; i < (long) count * (has_blocks ? ranks : 1); i++)
            in[i] = done;
        PMPI_Barrier(comm);
        double start = PMPI_Wtime();
        for (int i = 0; i < batch; i++)
            call(collective, count, ours);
        total += PMPI_Wtime() - start;
    }
    PMPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MAX, comm);
    return total / calls;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *) a, y = *(const double *) b;
    return (x > y) - (x < y);
}

/* Set median[0] to the host's time and median[1] to ours. */
static void time_cell(int collective, long bytes, int rounds, double median[2])
{
    double times[2][MAX_ROUNDS];
    int calls[2];
    for (int ours = 0; ours < 2; ours++) {
        /* This warms up, and makes a round last about a millisecond with every rank a root. */
        time_round(collective, bytes, bytes < REWRITE_FROM && ours ? 64 : ranks, ours);
        double each = time_round(collective, bytes, ranks, ours);
        calls[ours] = ranks * (int) fmin(1 + 1e-3 / each / ranks, 1000);
        if (ours && bytes < REWRITE_FROM && calls[ours] < 200)
            calls[ours] = 200;
    }
    for (int round = 0; round < rounds; round++)
        for (int ours = 0; ours < 2; ours++)
            times[ours][round] = time_round(collective, bytes, calls[ours], ours);
    for (int ours = 0; ours < 2; ours++) {
        qsort(times[ours], (size_t) rounds, sizeof(double), ascending);
        median[ours] = times[ours][rounds / 2];
    }
}

static MPI_Comm merge_with_child(char **argv)
{
    MPI_Comm inter, merged;
    MPI_Comm_get_parent(&inter);
    int is_child = inter != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, comm, &inter, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Comm_disconnect(&inter);
    return merged;
}

static void time_all(int collectives, const char *only, long only_size, int rounds)
{
    int rank, cells = 0;
    MPI_Comm_rank(comm, &rank);
    double log_sum = 0, worst = INFINITY, median[2];
    if (rank == 0)
        printf("%-20s %9s %10s %10s %7s\n", "collective", "bytes", "host", "bindmap", "ratio");
    for (int collective = 0; collective < collectives; collective++) {
        size_t count = collective == BARRIER || only_size ? 1 : sizeof sizes / sizeof *sizes;
        for (size_t i = 0; i < count && (!only || !strcmp(only, names[collective])); i++) {
            long bytes = collective == BARRIER ? 0 : only_size ? only_size : sizes[i];
            time_cell(collective, bytes, rounds, median);
            double ratio = median[0] / median[1];
            log_sum += log(ratio);
            worst = fmin(worst, ratio);
            cells++;
            if (rank == 0)
                printf("%-20s %9ld %10.3f %10.3f %7.2f\n", names[collective], bytes,
                       median[0] * 1e6, median[1] * 1e6, ratio);
        }
    }
    if (rank == 0 && cells > 1)
        printf("geometric mean %.2f, worst %.2f\n", exp(log_sum / cells), worst);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    const char *only = NULL;
    long size = 0, rounds = 9;
    int collectives = HEADLINE;
    for (int option; (option = getopt(argc, argv, "+ac:mr:s:")) != -1;) {
        if (option == 'a' || option == 'c')
            collectives = ALL;
        if (option == 'c')
            only = optarg;
        if (option == 'm')
            comm = merge_with_child(argv);
        if (option == 'r')
            rounds = strtol(optarg, NULL, 10);
        if (option == 's')
            size = strtol(optarg, NULL, 10);
        if (option == '?' || rounds < 1 || rounds > MAX_ROUNDS || size < 0 || size % 8)
            MPI_Abort(comm, 2);
    }
    MPI_Comm_size(comm, &ranks);
    size_t room = (size_t) (size ? size : sizes[sizeof sizes / sizeof *sizes - 1]) * (size_t) ranks;
    in = calloc(room, 1);
    out = calloc(room, 1);
    if (!in || !out)
        MPI_Abort(comm, 3);
    time_all(collectives, only, size, (int) rounds);
    free(out);
    free(in);
    if (comm != MPI_COMM_WORLD)
        MPI_Comm_free(&comm);
    return MPI_Finalize();
}
