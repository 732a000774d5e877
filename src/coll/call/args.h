/* One struct for the arguments of any collective, and a way to pass them on to the MPI. */
#ifndef BM_COLL_CALL_ARGS_H
#define BM_COLL_CALL_ARGS_H

#include <mpi.h>

#include "coll/table.h"

/* One side of a call: the arguments that describe its send buffer, or its receive buffer. */
struct bm_buffer_args {
    const void *address;
    MPI_Count count;
    MPI_Datatype type;
    const void *counts, *offsets; /* arrays by rank, in the v- and w-variants */
    const MPI_Datatype *types;    /* an array by rank, in Alltoallw */
};

/* A broadcast has its one buffer in both send and receive. A reduction has its count and type in
 * both. */
struct bm_args {
    struct bm_buffer_args send, receive;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    bool is_large; /* a large-count call: counts has MPI_Count and offsets MPI_Aint, not int */
};

/* Call the collective's PMPI_ function, and return its error code. args->is_large must be false. */
int bm_call_mpi(enum bm_collective collective, const struct bm_args *args);

#endif
