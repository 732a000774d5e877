/* The MPI of this build, for messages. Not for libbindmap, which has none. */
#ifndef BM_UTIL_MPI_NAME_H
#define BM_UTIL_MPI_NAME_H

#ifdef BM_MPI_OPENMPI
#define BM_MPI_NAME "Open MPI"
#else
#define BM_MPI_NAME "MPICH"
#endif

#endif
