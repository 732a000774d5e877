/* Times making and filling one table on each node: as a shared array, and by hand with
 * MPI_Win_allocate_shared and a broadcast between leaders. Rank 0 writes the table, and every rank
 * reads a byte of each page. The two methods alternate. A round counts as the time of its slowest
 * rank, and the median round is printed.
 *
 *     mpiexec -n 8 bench/array [MIB [ROUNDS]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bindmap_mpi.h"

#define CHUNK ((size_t) 1 << 30)

enum {
    MAX_ROUNDS = 99
};

static int rank;
static size_t size;

static void check(int is_bad, const char *why)
{
    if (is_bad) {
        fprintf(stderr, "%s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static double seconds_since(double start)
{
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Set seconds[0] to the time until the table was filled, and seconds[1] until it was read too. */
static void read_table(const char *table, double start, double *seconds)
{
    seconds[0] = seconds_since(start);
    for (size_t at = 0; at < size; at += 4096)
        check(table[at] != 7, "the table is wrong");
    seconds[1] = seconds_since(start);
}

static void with_bindmap(double *seconds)
{
    double start = MPI_Wtime();
    bindmap_t *map;
    bindmap_array_t *array = NULL;
    check(bindmap_create(MPI_COMM_WORLD, 0, &map) ||
              bindmap_array_create(map, BINDMAP_NODE, size, 0, &array),
          bindmap_last_error());
    if (rank == 0)
        memset(bindmap_array_data(array), 7, size);
    check(bindmap_array_bcast(array, 0) != BINDMAP_OK, bindmap_last_error());
    read_table(bindmap_array_data(array), start, seconds);
    bindmap_array_free(&array);
    bindmap_free(&map);
}

static void by_hand(double *seconds)
{
    double start = MPI_Wtime();
    MPI_Comm node, leaders;
    int local, unit;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local);
    MPI_Comm_split(MPI_COMM_WORLD, local > 0, 0, &leaders);
    char *table;
    MPI_Win window;
    MPI_Aint bytes = local == 0 ? (MPI_Aint) size : 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, node, &table, &window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &table);
    MPI_Win_fence(0, window);
    if (rank == 0)
        memset(table, 7, size);
    for (size_t at = 0; at < size && local == 0; at += CHUNK)
        MPI_Bcast(table + at, (int) (size - at < CHUNK ? size - at : CHUNK), MPI_BYTE, 0, leaders);
    MPI_Win_fence(0, window);
    read_table(table, start, seconds);
    MPI_Win_free(&window);
    MPI_Comm_free(&leaders);
    MPI_Comm_free(&node);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) -
           (*(const double *) a < *(const double *) b);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size = (argc > 1 ? strtoul(argv[1], NULL, 10) : 1024) << 20;
    size_t rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 5;
    check(size == 0 || rounds < 1 || rounds > MAX_ROUNDS, "usage: array [MIB [ROUNDS, to 99]]");

    static double times[2][2][MAX_ROUNDS]; /* by figure, method and round */
    for (size_t turn = 0; turn < 2 * rounds; turn++) {
        double seconds[2];
        MPI_Barrier(MPI_COMM_WORLD);
        (turn % 2 ? by_hand : with_bindmap)(seconds);
        for (int i = 0; i < 2; i++)
            times[i][turn % 2][turn / 2] = seconds[i];
    }
    for (int i = 0; i < 2 && rank == 0; i++) {
        for (int method = 0; method < 2; method++)
            qsort(times[i][method], rounds, sizeof(double), compare);
        double ours = times[i][0][rounds / 2], theirs = times[i][1][rounds / 2];
        printf("%-22s bindmap %8.1f ms, by hand %8.1f ms: %.2f times as fast\n",
               i ? "and read by all ranks:" : "made and filled:", 1e3 * ours, 1e3 * theirs,
               theirs / ours);
    }
    return MPI_Finalize();
}
