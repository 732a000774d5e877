/* Spawn as many children as there are parents, and have each child talk to the nearest parent.
 *
 *     mpicc coupler.c $(pkg-config --cflags --libs bindmap-mpi)
 *     mpiexec -n 2 ./a.out        (with room for 4 processes)
 */
#include <bindmap_mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int size;
    MPI_Comm other;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_parent(&other);
    int is_child = other != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, size, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);

    bindmap_t *map;
    bindmap_inter_t *inter;
    int *partners = calloc((size_t) size, sizeof *partners);
    if (!partners || bindmap_create(MPI_COMM_WORLD, 0, &map) ||
        bindmap_inter_attach(map, other, &inter) || bindmap_inter_pair(inter, partners, NULL)) {
        fprintf(stderr, "%s\n", bindmap_last_error());
        free(partners);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }

    int rank = bindmap_rank(map);
    int parent;
    if (is_child) {
        MPI_Recv(&parent, 1, MPI_INT, partners[rank], 0, other, MPI_STATUS_IGNORE);
        printf("child %d heard from parent %d (locality: %s)\n", rank, parent,
               bindmap_level_name(bindmap_inter_locality(inter, rank, parent)));
    } else {
        MPI_Send(&rank, 1, MPI_INT, partners[rank], 0, other);
    }
    free(partners);
    bindmap_inter_free(&inter);
    bindmap_free(&map);
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
