/* A library keeps its map in an attribute, and uses it a last time there. Nothing of that may stay
 * behind for the next communicator with the same handle. */
#include "support/job.h"

static int close_map(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) extra;
    bindmap_t *map = value;
    CHECK_OK(bindmap_barrier(map));
    bindmap_free(&map);
    return MPI_SUCCESS;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int key, rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_map, &key, NULL);
    for (int i = 0; i < 4; i++) {
        MPI_Comm comm;
        bindmap_t *map;
        int root = rank;
        MPI_Comm_split(MPI_COMM_WORLD, 0, i % 2 ? -rank : rank, &comm);
        CHECK_OK(bindmap_create(comm, 0, &map));
        MPI_Comm_set_attr(comm, key, map);
        CHECK_OK(bindmap_bcast(map, &root, 1, MPI_INT, 0));
        CHECK(root == (i % 2 ? size - 1 : 0));
        MPI_Comm_free(&comm);
    }
    MPI_Comm_free_keyval(&key);
    return MPI_Finalize();
}
