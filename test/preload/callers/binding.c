/* A Fortran binding as another compiler or Open MPI 6 would make it: it has names and constants of
 * its own, and calls the PMPI_ functions. */
#include <mpi.h>

void mpi_allreduce_f08ts_(int *value);
void MPI_DIST_GRAPH_CREATE_ADJACENT_FTS(const int *weights, int *is_weighted);

int binding_unweighted;

void mpi_allreduce_f08ts_(int *value)
{
    PMPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

void MPI_DIST_GRAPH_CREATE_ADJACENT_FTS(const int *weights, int *is_weighted)
{
    int rank, degree;
    MPI_Comm graph;
    const int *volatile given = weights == &binding_unweighted ? MPI_UNWEIGHTED : weights;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &rank, given, 1, &rank, given, MPI_INFO_NULL,
                                    0, &graph);
    PMPI_Dist_graph_neighbors_count(graph, &degree, &degree, is_weighted);
    PMPI_Comm_free(&graph);
}
