/* The arguments of any collective, and the host MPI's own way to serve them. */
#ifndef BM_COLL_CALL_ARGS_H
#define BM_COLL_CALL_ARGS_H

#include <mpi.h>

#include "coll/table.h"

struct bm_buffer_args {
    const void *address;
    MPI_Count count;
    MPI_Datatype type;
    const void *counts, *offsets; /* by rank */
    const MPI_Datatype *types;
};

/* A broadcast has its buffer on both sides, and a reduction its count and type. */
struct bm_args {
    struct bm_buffer_args send, receive;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    bool is_large; /* counts are MPI_Count and offsets MPI_Aint, not int */
};

/* For arguments that are not large. */
int bm_call_mpi(enum bm_collective collective, const struct bm_args *args);

#endif
