/* Calls the nine collectives whose blocks all have one size, and checks their results by
 * arithmetic. It is plain MPI, and valid as C and C++. */
#ifndef TEST_PRELOAD_COLLECTIVES_H
#define TEST_PRELOAD_COLLECTIVES_H

#include "support/program.h"

#define ROUNDS 100 /* the scripts' expected counts depend on this */
#define MAX_RANKS 32

/* With -DLARGE_COUNTS, the calls are those of MPI 4 that end in _c. */
#ifdef LARGE_COUNTS
#define CALL(name) MPI_##name##_c
#else
#define CALL(name) MPI_##name
#endif

static inline void call_rooted(MPI_Comm comm, int rank, int size, int root, int salt)
{
    int one = rank == root ? salt : -1, all[MAX_RANKS], sum = -1;
    CALL(Bcast)(&one, 1, MPI_INT, root, comm);
    CHECK(one == salt);

    one = salt + rank;
    CALL(Reduce)(&one, &sum, 1, MPI_INT, MPI_SUM, root, comm);
    CHECK(rank != root || sum == size * salt + size * (size - 1) / 2);

    CALL(Gather)(&one, 1, MPI_INT, all, 1, MPI_INT, root, comm);
    for (int i = 0; rank == root && i < size; i++) {
        CHECK(all[i] == salt + i);
        all[i] *= 2;
    }
    CALL(Scatter)(all, 1, MPI_INT, &one, 1, MPI_INT, root, comm);
    CHECK(one == 2 * (salt + rank));
}

static inline void call_unrooted(MPI_Comm comm, int rank, int size, int salt)
{
    int one = salt + rank, all[MAX_RANKS], out[MAX_RANKS];
    CALL(Allgather)(&one, 1, MPI_INT, all, 1, MPI_INT, comm);
    for (int i = 0; i < size; i++) {
        CHECK(all[i] == salt + i);
        out[i] = 100 * rank + i;
    }
    CALL(Allreduce)(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_MAX, comm);
    CHECK(one == salt + size - 1);

    CALL(Alltoall)(out, 1, MPI_INT, all, 1, MPI_INT, comm);
    for (int i = 0; i < size; i++)
        CHECK(all[i] == 100 * i + rank);

    CALL(Reduce_scatter_block)(out, &one, 1, MPI_INT, MPI_SUM, comm);
    CHECK(one == 100 * size * (size - 1) / 2 + size * rank);
    MPI_Barrier(comm);
}

static inline void call_all(MPI_Comm comm)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    CHECK(size <= MAX_RANKS);
    for (int round = 0; round < ROUNDS; round++) {
        call_rooted(comm, rank, size, round % size, round);
        call_unrooted(comm, rank, size, round);
    }
}

#endif
