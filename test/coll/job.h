/* Lets a program that runs under `bindmap run` find out whether bindmap served one of its calls.
 *
 * The preload passes a call on by calling PMPI_X with the program's arguments. This header defines
 * those functions in the program, where they record the call and then make it. The program must
 * export its symbols, and include this header in one file only. */
#ifndef TEST_COLL_JOB_H
#define TEST_COLL_JOB_H

#include <dlfcn.h>

#include "support/program.h"
#include "support/random.h"

/* The call that this thread is in. Its second argument tells it from the collectives that bindmap
 * makes itself to set up a communicator. */
static _Thread_local struct watched_call {
    const char *name;
    intptr_t second_argument;
    bool was_passed_on;
} watched;

/* If set, this is called before and after the MPI runs a call that was passed on. */
static void (*around_passed_call)(bool is_before);

#define SECOND_OF(first, second, ...) ((intptr_t) (second))
#define SECOND(...) SECOND_OF(__VA_ARGS__, 0, 0)

/* Call MPI_NAME, which must succeed, and return whether bindmap served it. */
#define IS_SERVED(NAME, ...)                                                                       \
    (watched = (struct watched_call){#NAME, SECOND(__VA_ARGS__), false},                           \
     CHECK(MPI_##NAME(__VA_ARGS__) == MPI_SUCCESS), watched.name = NULL, !watched.was_passed_on)

/* Call MPI_NAME, which bindmap must serve. */
#define SERVED(NAME, ...) CHECK(IS_SERVED(NAME, __VA_ARGS__))

#define WATCH(NAME, PARAMETERS, ...)                                                               \
    int PMPI_##NAME PARAMETERS                                                                     \
    {                                                                                              \
        bool is_watched = watched.name && strcmp(watched.name, #NAME) == 0 &&                      \
                          watched.second_argument == SECOND(__VA_ARGS__);                          \
        watched.was_passed_on |= is_watched;                                                       \
        if (is_watched && around_passed_call)                                                      \
            around_passed_call(true);                                                              \
        int code = ((__typeof__(PMPI_##NAME) *) dlsym(RTLD_NEXT, "PMPI_" #NAME))(__VA_ARGS__);     \
        if (is_watched && around_passed_call)                                                      \
            around_passed_call(false);                                                             \
        return code;                                                                               \
    }

/* clang-format off */
#define BROADCAST(COUNT) void *data, COUNT count, MPI_Datatype type, int root
#define REDUCTION(COUNT) const void *in, void *out, COUNT count, MPI_Datatype type, MPI_Op op
#define BLOCKS const void *in, int n, MPI_Datatype in_type, void *out, int room, MPI_Datatype type
WATCH(Barrier, (MPI_Comm comm), comm)
WATCH(Bcast, (BROADCAST(int), MPI_Comm comm), data, count, type, root, comm)
WATCH(Reduce, (REDUCTION(int), int root, MPI_Comm comm), in, out, count, type, op, root, comm)
WATCH(Allreduce, (REDUCTION(int), MPI_Comm comm), in, out, count, type, op, comm)
WATCH(Reduce_scatter_block, (REDUCTION(int), MPI_Comm comm), in, out, count, type, op, comm)
WATCH(Gather, (BLOCKS, int root, MPI_Comm comm), in, n, in_type, out, room, type, root, comm)
WATCH(Scatter, (BLOCKS, int root, MPI_Comm comm), in, n, in_type, out, room, type, root, comm)
WATCH(Allgather, (BLOCKS, MPI_Comm comm), in, n, in_type, out, room, type, comm)
WATCH(Alltoall, (BLOCKS, MPI_Comm comm), in, n, in_type, out, room, type, comm)
#if MPI_VERSION >= 4
WATCH(Bcast_c, (BROADCAST(MPI_Count), MPI_Comm comm), data, count, type, root, comm)
WATCH(Reduce_c, (REDUCTION(MPI_Count), int root, MPI_Comm comm),
      in, out, count, type, op, root, comm)
#endif
/* clang-format on */

/* Add up the ranks of comm, check the sum, and return whether bindmap served the call. */
static inline bool sum_ranks(MPI_Comm comm)
{
    int rank = rank_in(comm), size = size_of(comm), sum = -1;
    bool is_served = IS_SERVED(Allreduce, &rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(sum == size * (size - 1) / 2);
    return is_served;
}

/* A duplicate that is made past the preload, as a PMPI tool would make it. bindmap first sees it in
 * a collective, and sets it up in its first allreduce. */
static inline MPI_Comm unseen_dup(MPI_Comm parent)
{
    MPI_Comm comm;
    PMPI_Comm_dup(parent, &comm);
    return comm;
}

#endif
