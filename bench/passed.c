/* Measures the instructions that the preload adds to a call which it passes to the MPI. passed.sh
 * runs this under callgrind. While calls are counted, the PMPI functions are replaced by stubs that
 * return at once, since the MPI's waiting would swamp the figure. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <valgrind/callgrind.h>

#include "preload/layers.h"

#define CALLS 1000 /* as in passed.sh */

static volatile bool is_counting;

/* A stub has another name in C, since mpi.h declares MPI_Pcontrol with other parameters. */
#define CALL(NAME, FORMS, ACTION, PAYLOAD, WAITS, ...)                                             \
    int stub_##NAME BM_PARAMETERS(__VA_ARGS__) __asm__("PMPI_" #NAME);                             \
    __attribute__((noinline)) int stub_##NAME BM_PARAMETERS(__VA_ARGS__)                           \
    {                                                                                              \
        if (is_counting)                                                                           \
            return MPI_SUCCESS;                                                                    \
        return ((__typeof__(MPI_##NAME) *) dlsym(RTLD_NEXT, "PMPI_" #NAME))(__VA_ARGS__);          \
    }
#include "preload/calls.def"

#define COUNT_CALLS(LABEL, CALL)                                                                   \
    do {                                                                                           \
        is_counting = true;                                                                        \
        CALLGRIND_ZERO_STATS;                                                                      \
        for (int i = 0; i < CALLS; i++)                                                            \
            CALL;                                                                                  \
        CALLGRIND_DUMP_STATS_AT(LABEL);                                                            \
        is_counting = false;                                                                       \
    } while (0)

#define COMPARE(NAME, ...)                                                                         \
    do {                                                                                           \
        NAME(__VA_ARGS__);                                                                         \
        COUNT_CALLS("MPI " #NAME, P##NAME(__VA_ARGS__));                                           \
        COUNT_CALLS("ours " #NAME, NAME(__VA_ARGS__));                                             \
    } while (0)

int main(int argc, char **argv)
{
    double in[2] = {0}, out[2];
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Barrier(world);
    CALLGRIND_START_INSTRUMENTATION;
    COMPARE(MPI_Barrier, world);
    COMPARE(MPI_Bcast, in, 1, MPI_DOUBLE, 0, world);
    COMPARE(MPI_Reduce, in, out, 1, MPI_DOUBLE, MPI_SUM, 0, world);
    COMPARE(MPI_Allreduce, in, out, 1, MPI_DOUBLE, MPI_SUM, world);
    COMPARE(MPI_Reduce_scatter_block, in, out, 1, MPI_DOUBLE, MPI_SUM, world);
    COMPARE(MPI_Gather, in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, 0, world);
    COMPARE(MPI_Scatter, in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, 0, world);
    COMPARE(MPI_Allgather, in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, world);
    COMPARE(MPI_Alltoall, in, 1, MPI_DOUBLE, out, 1, MPI_DOUBLE, world);
    COMPARE(MPI_Scan, in, out, 1, MPI_DOUBLE, MPI_SUM, world);
    CALLGRIND_STOP_INSTRUMENTATION;
    return MPI_Finalize();
}
