/* Times bindmap_create against one hwloc discovery with devices, and bindmap's splits and
 * intercommunicators against the MPI's. Every figure is the time of the slowest rank, and all but
 * that of the first bindmap_create are medians.
 *
 *     mpiexec -n 2 --bind-to core bench/create
 */
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "bindmap_mpi.h"

enum {
    ROUNDS = 101
};

static int rank;
static bindmap_t *world;
static MPI_Comm half;
static bindmap_t *derived_half;
static bindmap_t *created_half;

static void check(bindmap_status_t status)
{
    if (status) {
        fprintf(stderr, "%s\n", bindmap_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void discover(void)
{
    hwloc_topology_t topology;
    if (rank > 0 || hwloc_topology_init(&topology) < 0)
        return;
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    hwloc_topology_load(topology);
    hwloc_topology_destroy(topology);
}

static void create(void)
{
    bindmap_t *map;
    check(bindmap_create(MPI_COMM_WORLD, 0, &map));
    bindmap_free(&map);
}

static void mpi_split(void)
{
    MPI_Comm group;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &group);
    MPI_Comm_free(&group);
}

static void split(void)
{
    MPI_Comm group;
    check(bindmap_split(world, BINDMAP_NODE, &group));
    MPI_Comm_free(&group);
}

static void mpi_intercomm(void)
{
    MPI_Comm intercomm;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &intercomm);
    MPI_Comm_free(&intercomm);
}

static void intercomm_of(const bindmap_t *local)
{
    MPI_Comm intercomm;
    bindmap_inter_t *inter;
    check(bindmap_inter_create(local, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &intercomm, &inter));
    bindmap_inter_free(&inter);
    MPI_Comm_free(&intercomm);
}

/* The case "short": both groups derive from one map, so the leaders exchange only rank maps. */
static void derived_intercomm(void)
{
    intercomm_of(derived_half);
}

/* The case "long": each group has created its own map, so the leaders also exchange job tables. */
static void created_intercomm(void)
{
    intercomm_of(created_half);
}

static double time_once(void (*action)(void))
{
    MPI_Barrier(MPI_COMM_WORLD);
    double time = -MPI_Wtime();
    action();
    time += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time * 1e6;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) -
           (*(const double *) a < *(const double *) b);
}

static void report(const char *name, double ours, double theirs)
{
    if (rank == 0)
        printf("%-52s %9.1f %9.1f %7.3f\n", name, ours, theirs, ours / theirs);
}

/* Time ours and theirs in alternating rounds, print their medians, and return that of theirs. */
static double compare(const char *name, void (*ours)(void), void (*theirs)(void))
{
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        times[0][round] = time_once(ours);
        times[1][round] = time_once(theirs);
    }
    qsort(times[0], ROUNDS, sizeof(double), ascending);
    qsort(times[1], ROUNDS, sizeof(double), ascending);
    report(name, times[0][ROUNDS / 2], times[1][ROUNDS / 2]);
    return times[1][ROUNDS / 2];
}

int main(void)
{
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        printf("%-52s %9s %9s %7s\n", "", "us", "us", "ratio");
    double first = time_once(create);
    double discovery = compare("later bindmap_create / discovery", create, discover);
    report("first bindmap_create / discovery", first, discovery);

    check(bindmap_create(MPI_COMM_WORLD, 0, &world));
    compare("bindmap_split / MPI_Comm_split_type", split, mpi_split);
    if (size > 1) {
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
        check(bindmap_derive(world, half, &derived_half));
        check(bindmap_create(half, 0, &created_half));
        compare("bindmap_inter_create, short / MPI_Intercomm_create", derived_intercomm,
                mpi_intercomm);
        compare("bindmap_inter_create, long / MPI_Intercomm_create", created_intercomm,
                mpi_intercomm);
        bindmap_free(&created_half);
        bindmap_free(&derived_half);
        MPI_Comm_free(&half);
    }
    bindmap_free(&world);
    return MPI_Finalize();
}
