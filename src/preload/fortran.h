/* Fortran wrappers, which convert their arguments and call the C ones. */
#ifndef BM_PRELOAD_FORTRAN_H
#define BM_PRELOAD_FORTRAN_H

#include "preload/calls.h"

/* Start the definition of a subroutine of mpif.h and `use mpi`. That of mpi_f08 takes the same
 * arguments, since its handles are records of one integer. */
#define SUBROUTINE(NAME, PARAMETERS)                                                               \
    void NAME##_f08_ PARAMETERS __attribute__((alias(#NAME "_")));                                 \
    void NAME##_ PARAMETERS

static inline void bm_fortran_return(MPI_Fint *error, int code)
{
    if (error)
        *error = code;
}

#endif
