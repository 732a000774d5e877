/* The Fortran entry points that both MPIs need. The standard lets either language start MPI. */
#include "preload/fortran.h"

SUBROUTINE(mpi_init, MPI_Fint *error)
{
    bm_fortran_return(error, MPI_Init(NULL, NULL));
}

SUBROUTINE(mpi_init_thread, const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error)
{
    bm_fortran_return(error, MPI_Init_thread(NULL, NULL, *required, provided));
}

SUBROUTINE(mpi_barrier, F_END)
{
    bm_fortran_return(error, MPI_Barrier(PMPI_Comm_f2c(*comm)));
}

static int release(MPI_Fint *comm, int (*function)(MPI_Comm *))
{
    MPI_Comm handle = PMPI_Comm_f2c(*comm);
    int code = function(&handle);
    if (code == MPI_SUCCESS)
        *comm = PMPI_Comm_c2f(handle);
    return code;
}

SUBROUTINE(mpi_comm_free, MPI_Fint *comm, MPI_Fint *error)
{
    bm_fortran_return(error, release(comm, MPI_Comm_free));
}

SUBROUTINE(mpi_comm_disconnect, MPI_Fint *comm, MPI_Fint *error)
{
    bm_fortran_return(error, release(comm, MPI_Comm_disconnect));
}
