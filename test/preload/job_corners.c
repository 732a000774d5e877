/* job_corners CASE: legal programs that go where few others do. Each checks its own result. */
#include <string.h>

#include "preload/collectives.h"

#define WORLD MPI_COMM_WORLD

static int rank, size;

/* ---- Calls that go to the MPI ---- */

/* Ranks 0 and 1 face all the others. */
static MPI_Comm two_groups(void)
{
    MPI_Comm group, inter;
    MPI_Comm_split(WORLD, rank < 2, rank, &group);
    MPI_Intercomm_create(group, 0, WORLD, rank < 2 ? 2 : 0, 1, &inter);
    return inter;
}

static void inter_bcast(void)
{
    int value = rank == 1 ? 42 : -1, root = rank > 1 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(&value, 1, MPI_INT, root, two_groups());
    EXPECT(value == (rank == 0 ? -1 : 42));
}

/* The rank that takes no part gives other arguments than the rest. */
static void inter_reduce(void)
{
    MPI_Comm inter = two_groups();
    int one = 1, sum = 0;
    if (rank == 1)
        MPI_Reduce(NULL, NULL, 0, MPI_DATATYPE_NULL, MPI_SUM, MPI_PROC_NULL, inter);
    else
        MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, inter);
    MPI_Barrier(inter);
    EXPECT(rank || sum == size - 2);
}

static void waitall_persistent(void)
{
#if MPI_VERSION >= 4
    int one = 1, sum = 0;
    MPI_Request request;
    MPI_Status status;
    MPI_Allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    MPI_Startall(1, &request);
    MPI_Waitall(1, &request, &status);
    MPI_Request_free(&request);
    EXPECT(sum == size);
#endif
}

/* Over 2 GiB. Only the first and the last page of the root's buffer take memory. */
static void long_bcast(void)
{
    int count = (1 << 28) + 1024;
    double *data = calloc((size_t) count, sizeof *data);
    EXPECT(data);
    data[0] = data[count - 1] = rank + 1;
    MPI_Bcast(data, count, MPI_DOUBLE, 0, WORLD);
    EXPECT(data[0] == 1 && data[count - 1] == 1);
    free(data);
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"inter-bcast", inter_bcast},
    {"inter-reduce", inter_reduce},
    {"waitall-persistent", waitall_persistent},
    {"long-bcast", long_bcast},
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc > 1 && !strcmp(argv[1], cases[i].name)) {
            cases[i].run();
            puts("right");
        }
    }
    return MPI_Finalize();
}
