/* The Fortran collectives of Open MPI, whose own bindings call PMPI and so pass the C ones by. */
#include "preload/fortran.h"

/* Fortran's MPI_IN_PLACE and MPI_BOTTOM are these common blocks, known by their addresses. */
extern int mpi_fortran_in_place_, mpi_fortran_bottom_;

static void *buffer_of(void *address)
{
    if (address == &mpi_fortran_in_place_)
        return MPI_IN_PLACE;
    return address == &mpi_fortran_bottom_ ? MPI_BOTTOM : address;
}

#define COMM PMPI_Comm_f2c(*comm)
#define REDUCTION buffer_of(send), buffer_of(recv), *count, PMPI_Type_f2c(*type), PMPI_Op_f2c(*op)
#define BLOCKS                                                                                     \
    buffer_of(send), *send_count, PMPI_Type_f2c(*send_type), buffer_of(recv), *recv_count,         \
        PMPI_Type_f2c(*recv_type)

SUBROUTINE(mpi_bcast, void *buffer, const MPI_Fint *count, const MPI_Fint *type, F_ROOT_END)
{
    bm_fortran_return(error,
                      MPI_Bcast(buffer_of(buffer), *count, PMPI_Type_f2c(*type), *root, COMM));
}

SUBROUTINE(mpi_reduce, F_REDUCE_PARAMETERS, F_ROOT_END)
{
    bm_fortran_return(error, MPI_Reduce(REDUCTION, *root, COMM));
}

SUBROUTINE(mpi_allreduce, F_REDUCE_PARAMETERS, F_END)
{
    bm_fortran_return(error, MPI_Allreduce(REDUCTION, COMM));
}

SUBROUTINE(mpi_reduce_scatter_block, F_REDUCE_PARAMETERS, F_END)
{
    bm_fortran_return(error, MPI_Reduce_scatter_block(REDUCTION, COMM));
}

SUBROUTINE(mpi_gather, F_BLOCK_PARAMETERS, F_ROOT_END)
{
    bm_fortran_return(error, MPI_Gather(BLOCKS, *root, COMM));
}

SUBROUTINE(mpi_scatter, F_BLOCK_PARAMETERS, F_ROOT_END)
{
    bm_fortran_return(error, MPI_Scatter(BLOCKS, *root, COMM));
}

SUBROUTINE(mpi_allgather, F_BLOCK_PARAMETERS, F_END)
{
    bm_fortran_return(error, MPI_Allgather(BLOCKS, COMM));
}

SUBROUTINE(mpi_alltoall, F_BLOCK_PARAMETERS, F_END)
{
    bm_fortran_return(error, MPI_Alltoall(BLOCKS, COMM));
}
