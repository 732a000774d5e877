/* MPI_Cart_create, which under --reorder gives each node a tile of the grid. */
#include "bindmap_mpi.h"
#include "coll/setup/lifecycle.h"
#include "preload/call_chain.h"
#include "preload/known_jobs.h"

/* Whether the ranks of comm may be reordered; all of them get the same answer. They are not if a
 * tool wraps MPI_Cart_create, since the tool would be shown a parent communicator whose creation it
 * never saw. */
static bool can_reorder(MPI_Comm comm)
{
    const struct bm_layer_needs *needs = bm_call_chains_needs();
    int is_inter;
    return needs->reorders && !needs->tools[BM_MPI_Cart_create] && comm && comm != MPI_COMM_NULL &&
           PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && !is_inter &&
           bm_coll_world_map() && bm_own_job_contains(comm);
}

/* Set *grid_rank to this rank's rank in the grid; ranks beyond the grid keep theirs. Returns false
 * on all ranks if any of them fails, as with invalid lengths, which the MPI then reports. */
static bool find_grid_rank(MPI_Comm comm, int axes, const int *lengths, const int *periods,
                           int *grid_rank)
{
    bindmap_t *map = NULL;
    int rank;
    PMPI_Comm_rank(comm, &rank);
    int is_known = bindmap_derive(bm_coll_world_map(), comm, &map) == BINDMAP_OK &&
                   bindmap_cart_rank(map, rank, axes, lengths, periods, 0, grid_rank) == BINDMAP_OK;
    bindmap_free(&map);
    if (is_known && *grid_rank == BINDMAP_ABSENT)
        *grid_rank = rank;
    return PMPI_Allreduce(MPI_IN_PLACE, &is_known, 1, MPI_INT, MPI_LAND, comm) == MPI_SUCCESS &&
           is_known;
}

int bm_cart_create(__typeof__(MPI_Cart_create) *next, MPI_Comm comm, int axes, const int *lengths,
                   const int *periods, int reorder, MPI_Comm *grid)
{
    int code, grid_rank = 0;
    MPI_Comm ordered;
    if (!reorder || !can_reorder(comm) ||
        !find_grid_rank(comm, axes, lengths, periods, &grid_rank)) {
        code = next(comm, axes, lengths, periods, reorder, grid);
    } else if ((code = PMPI_Comm_split(comm, 0, grid_rank, &ordered)) == MPI_SUCCESS) {
        code = PMPI_Cart_create(ordered, axes, lengths, periods, 0, grid);
        PMPI_Comm_free(&ordered);
    }
    if (code == MPI_SUCCESS)
        bm_coll_comm_created(comm, *grid, true);
    return code;
}
