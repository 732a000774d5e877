/* Choose one leader for each NUMA node.
 *
 *     mpicc numa_leaders.c $(pkg-config --cflags --libs bindmap-mpi)
 *     mpiexec -n 4 --bind-to core ./a.out
 */
#include <bindmap_mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bindmap_t *map;
    MPI_Comm numa;
    if (bindmap_create(MPI_COMM_WORLD, 0, &map) || bindmap_split(map, BINDMAP_NUMA, &numa)) {
        fprintf(stderr, "%s\n", bindmap_last_error());
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }

    int rank = bindmap_rank(map);
    if (numa == MPI_COMM_NULL) {
        printf("rank %d is not bound inside one NUMA node\n", rank);
    } else {
        int position;
        int size;
        MPI_Comm_rank(numa, &position);
        MPI_Comm_size(numa, &size);
        if (position == 0)
            printf("rank %d leads %d of %d ranks, on NUMA node %d of %s\n", rank, size,
                   bindmap_size(map), bindmap_index(map, rank, BINDMAP_NUMA),
                   bindmap_node_name(map, bindmap_node(map, rank)));
        MPI_Comm_free(&numa);
    }
    bindmap_free(&map);
    return MPI_Finalize();
}
