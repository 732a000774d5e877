/* Asks the MPI for the number of a communicator's peers, and for a rank's neighbours in its
 * topology. */
#include "preload/profile/peers.h"

#include <stdlib.h>

int bm_peer_count(MPI_Comm comm)
{
    int is_inter, count = 0;
    if (comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS)
        (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &count);
    return count;
}

static int topology_of(MPI_Comm comm, int *rank)
{
    int topology = MPI_UNDEFINED;
    if (comm != MPI_COMM_NULL && PMPI_Topo_test(comm, &topology) == MPI_SUCCESS)
        PMPI_Comm_rank(comm, rank);
    return topology;
}

struct bm_degrees bm_neighbour_counts(MPI_Comm comm)
{
    struct bm_degrees degrees = {0};
    int rank = 0, topology = topology_of(comm, &rank), is_weighted;
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &is_weighted);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, rank, &degrees.out);
        degrees.in = degrees.out;
    } else if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &degrees.out);
        degrees.in = degrees.out *= 2;
    }
    return degrees;
}

int *bm_neighbours(MPI_Comm comm, struct bm_degrees degrees)
{
    /* The array also has room for the sources and both lists of weights, which the MPI returns
     * too. */
    int *targets = calloc(2 * (size_t) (degrees.out + degrees.in) + 1, sizeof *targets);
    if (!targets)
        return NULL;
    int *weights = targets + degrees.out, *sources = weights + degrees.out;
    int rank = 0, topology = topology_of(comm, &rank);
    if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(comm, degrees.in, sources, sources + degrees.in, degrees.out,
                                  targets, weights);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, degrees.out, targets);
    else
        for (int side = 0; side < degrees.out; side += 2)
            PMPI_Cart_shift(comm, side / 2, 1, &targets[side], &targets[side + 1]);
    return targets;
}
