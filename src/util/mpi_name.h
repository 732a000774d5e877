/* The name of the MPI library that this build uses, for messages. libbindmap is independent of any
 * MPI, and must not use this. */
#ifndef BM_UTIL_MPI_NAME_H
#define BM_UTIL_MPI_NAME_H

#ifdef BM_MPI_OPENMPI
#define BM_MPI_NAME "Open MPI"
#else
#define BM_MPI_NAME "MPICH"
#endif

#endif
