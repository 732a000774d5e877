/* Translates Fortran's MPI_IN_PLACE and MPI_BOTTOM to their C values. In Fortran they are
 * variables, which the MPI recognises by their addresses. */
#ifndef BM_FORTRAN_BUFFER_H
#define BM_FORTRAN_BUFFER_H

#include "bindmap_mpi.h"

/* The symbols are weak, because the MPI's Fortran library may not be loaded. */
#define FORTRAN_VARIABLE(name, symbol) extern MPI_Fint name[] __asm__(symbol) __attribute__((weak))

#ifdef BM_ABI_IS_openmpi
FORTRAN_VARIABLE(bm_f08_bottom, "mpi_fortran_bottom_");
FORTRAN_VARIABLE(bm_f08_in_place, "mpi_fortran_in_place_");
#define BM_MPIF_BOTTOM bm_f08_bottom
#define BM_MPIF_IN_PLACE bm_f08_in_place
#else
FORTRAN_VARIABLE(bm_f08_bottom, "MPIR_F08_MPI_BOTTOM");
FORTRAN_VARIABLE(bm_f08_in_place, "MPIR_F08_MPI_IN_PLACE");
FORTRAN_VARIABLE(bm_mpif_common, "mpipriv1_");
#define BM_MPIF_BOTTOM bm_mpif_common
#define BM_MPIF_IN_PLACE (bm_mpif_common + 1)
#endif

/* The C address for a buffer argument that was passed from Fortran. */
static inline void *bm_fortran_buffer(const void *buffer)
{
    if (buffer == bm_f08_bottom || buffer == BM_MPIF_BOTTOM)
        return MPI_BOTTOM;
    if (buffer == bm_f08_in_place || buffer == BM_MPIF_IN_PLACE)
        return MPI_IN_PLACE;
    return (void *) buffer;
}

#endif
