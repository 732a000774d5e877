/* What the MPI jobs that test the collectives share. */
#ifndef TEST_COLL_JOB_H
#define TEST_COLL_JOB_H

#include "coll/calls.h"
#include "support/job.h"
#include "support/random.h"

/* A call that the collectives must serve. */
#define SERVED(call) CHECK(bm_coll_##call == MPI_SUCCESS)

/* A call as the preload library makes it. */
#define EITHER(ours, host, ...)                                                                    \
    ({                                                                                             \
        int code_ = bm_coll_##ours(__VA_ARGS__);                                                   \
        code_ == BM_COLL_PASS ? PMPI_##host(__VA_ARGS__) : code_;                                  \
    })

/* Add up the ranks of comm, check the sum, and say whether the call was served. */
static inline bool sum_ranks(MPI_Comm comm)
{
    int rank = rank_in(comm), size = size_of(comm), sum = -1;
    int code = bm_coll_allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    if (code == BM_COLL_PASS)
        PMPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(sum == size * (size - 1) / 2);
    return code == MPI_SUCCESS;
}

/* A duplicate, as under the preload. */
static inline MPI_Comm adopted_dup(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    bm_coll_comm_created(parent, comm, true);
    return comm;
}

#endif
