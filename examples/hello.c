/* Print where each rank is, and how near it is to rank 0. This compiles as C and as C++.
 *
 *   mpicc hello.c $(pkg-config --cflags --libs bindmap-mpi) -o hello
 *   mpiexec -n 4 --bind-to core ./hello
 */
#include <bindmap_mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    bindmap_t *map;

    MPI_Init(&argc, &argv);
    if (bindmap_create(MPI_COMM_WORLD, 0, &map) != BINDMAP_OK) {
        fprintf(stderr, "hello: %s\n", bindmap_last_error());
        MPI_Finalize();
        return 1;
    }

    /* Any rank can ask about any other, without a message. */
    if (bindmap_rank(map) == 0)
        for (int rank = 0; rank < bindmap_size(map); rank++)
            printf("rank %d: node %d, NUMA %d, shares %s with rank 0\n", rank,
                   bindmap_node(map, rank), bindmap_index(map, rank, BINDMAP_NUMA),
                   bindmap_level_name(bindmap_locality(map, rank, 0)));

    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
