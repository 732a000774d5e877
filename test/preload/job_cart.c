/* job_cart REORDER ROWS COLUMNS makes a Cartesian grid. Rank 0 prints how many ranks have changed
 * their numbers, how many are outside the grid, and how many pairs of neighbours are on different
 * hosts. */
#include "preload/collectives.h"

static int pairs_apart(MPI_Comm grid)
{
    char host[64] = "", theirs[64];
    int apart = 0;
    gethostname(host, sizeof host - 1);
    for (int axis = 0, from, to; axis < 2; axis++) {
        MPI_Cart_shift(grid, axis, 1, &from, &to);
        MPI_Sendrecv(host, 64, MPI_CHAR, to, 0, theirs, 64, MPI_CHAR, from, 0, grid,
                     MPI_STATUS_IGNORE);
        apart += from != MPI_PROC_NULL && strcmp(host, theirs) != 0;
    }
    return apart;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc == 4);
    int numbers[3], rank, place, counts[3] = {0};
    for (int i = 0; i < 3; i++)
        numbers[i] = (int) strtol(argv[1 + i], NULL, 10);
    MPI_Comm parent, grid;
    MPI_Errhandler handler;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_rank(parent, &rank);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    CHECK(MPI_Cart_create(parent, 2, (int[]){99, 99}, (int[]){0, 0}, 1, &grid) != MPI_SUCCESS);
    CHECK(MPI_Cart_create(parent, 2, numbers + 1, (int[]){0, 0}, numbers[0], &grid) == MPI_SUCCESS);
    if (grid == MPI_COMM_NULL) {
        counts[1] = 1;
    } else {
        MPI_Comm_get_errhandler(grid, &handler);
        CHECK(handler == MPI_ERRORS_RETURN);
        MPI_Comm_rank(grid, &place);
        counts[0] = place != rank;
        counts[2] = pairs_apart(grid);
        call_unrooted(grid, place, numbers[1] * numbers[2], 0);
        MPI_Comm_free(&grid);
    }
    MPI_Allreduce(MPI_IN_PLACE, counts, 3, MPI_INT, MPI_SUM, parent);
    if (rank == 0)
        printf("%d %d %d\n", counts[0], counts[1], counts[2]);
    MPI_Comm_free(&parent);
    return MPI_Finalize();
}
