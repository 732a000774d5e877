/* Fortran wrappers, which convert their arguments and call the C ones. Each stands for the
 * subroutine of mpif.h and for that of mpi_f08, whose handles are records of one integer. */
#ifndef BM_PRELOAD_FORTRAN_H
#define BM_PRELOAD_FORTRAN_H

#include "preload/layers.h"

static inline void bm_fortran_return(MPI_Fint *error, int code)
{
    if (error)
        *error = code;
}

#define BM_FORTRAN_SPAWN_PARAMETERS                                                                \
    const char *commands, const char *argvs, const MPI_Fint *sizes, const MPI_Fint *infos,         \
        const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *children, MPI_Fint *errors,          \
        MPI_Fint *error, size_t command_width, size_t argument_width

void bm_fortran_comm_spawn(BM_FORTRAN_SPAWN_PARAMETERS);
void bm_fortran_comm_spawn_multiple(const MPI_Fint *count, BM_FORTRAN_SPAWN_PARAMETERS);

#endif
