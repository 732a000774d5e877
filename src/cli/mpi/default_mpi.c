/* A back end's library that only links the MPI on which the back end was built. Loading it finds
 * that MPI as the dynamic linker would for a program, so LD_LIBRARY_PATH counts. */
#include <mpi.h>

/* This keeps a linker that drops unused libraries from dropping the MPI. */
__typeof__(PMPI_Init) *const bm_default_mpi_init = PMPI_Init;
