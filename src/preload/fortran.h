/* Fortran entry points, which convert their arguments and call the C ones. */
#ifndef BM_PRELOAD_FORTRAN_H
#define BM_PRELOAD_FORTRAN_H

#include "preload/entries.h"

/* Start the definition of a subroutine of mpif.h and `use mpi`. That of mpi_f08 takes the same
 * arguments, since its handles are records of one integer. */
#define SUBROUTINE(NAME, ...)                                                                      \
    void NAME##_f08_(__VA_ARGS__) __attribute__((alias(#NAME "_")));                               \
    void NAME##_(__VA_ARGS__)

static inline void bm_fortran_return(MPI_Fint *error, int code)
{
    if (error)
        *error = code;
}

#endif
