/* Keep one copy of a table on each node. Rank 0 fills it, and every rank reads it.
 *
 *   mpicc shared_table.c $(pkg-config --cflags --libs bindmap-mpi) -o shared_table
 *   mpiexec -n 4 ./shared_table
 */
#include <bindmap_mpi.h>
#include <stdio.h>

#define ENTRIES 1000000

static void check(bindmap_status_t status)
{
    if (status != BINDMAP_OK) {
        fprintf(stderr, "shared_table: %s\n", bindmap_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    bindmap_t *map;
    bindmap_array_t *array;
    MPI_Init(&argc, &argv);
    check(bindmap_create(MPI_COMM_WORLD, 0, &map));
    check(bindmap_array_create(map, BINDMAP_NODE, ENTRIES * sizeof(double), 0, &array));
    double *table = bindmap_array_data(array);

    if (bindmap_rank(map) == 0)
        for (int i = 0; i < ENTRIES; i++)
            table[i] = i;
    check(bindmap_array_bcast(array, 0));

    double sum = 0;
    for (int i = 0; i < ENTRIES; i++)
        sum += table[i];
    printf("rank %d: sum %.0f, sharers %d\n", bindmap_rank(map), sum, bindmap_array_sharers(array));

    bindmap_array_free(&array);
    bindmap_free(&map);
    return MPI_Finalize();
}
