/* A library call uses the masks of the map that it is given. Run it on four ranks of one host, with
 * a rule that makes allreduce follow the tree, whose shape shows in how a sum is rounded. */
#include "bindmap/coll.h"
#include "support/job.h"

/* This is 2 only if ranks 0 and 1 are added first. */
static double sum_on(const bindmap_t *map)
{
    static const double terms[] = {1e100, -1e100, 1, 1};
    double sum;
    CHECK_OK(bindmap_allreduce(map, &terms[bindmap_rank(map)], &sum, 1, MPI_DOUBLE, MPI_SUM));
    return sum;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(size_of(MPI_COMM_WORLD) == 4);
    bindmap_t *map, *other;
    setenv("BINDMAP_TOPOLOGY", "pack:2 [numa] core:2 pu:1", 1);
    setenv("BINDMAP_CPUS", "0:1:2:3", 1);
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &other));
    CHECK(sum_on(map) == 2);
    setenv("BINDMAP_CPUS", "0:2:1:3", 1);
    CHECK_OK(bindmap_refresh(map));
    CHECK(bindmap_index(map, 2, BINDMAP_PACKAGE) == 0);
    double sum = sum_on(map);
    CHECK(sum != 2 && sum_on(other) == 2 && sum_on(map) == sum);
    bindmap_free(&other);
    bindmap_free(&map);
    return MPI_Finalize();
}
