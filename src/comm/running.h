/* The MPI library that is running. It can be another one than bindmap was compiled with, if that
 * has the same ABI, so work-arounds must ask here and not use the macros of mpi.h. */
#ifndef BM_COMM_RUNNING_H
#define BM_COMM_RUNNING_H

enum bm_mpi_vendor {
    BM_INTEL_MPI,
    BM_MVAPICH,
    BM_CRAY_MPICH,
    BM_MPICH,
    BM_OPEN_MPI,
    BM_OTHER_MPI
};

struct bm_running_mpi {
    enum bm_mpi_vendor vendor;
    const char *name; /* for messages */
    int major, minor; /* the vendor's version, or 0 if it is not known */
};

/* This can be called at any time, also before MPI_Init. Thread-safe. */
const struct bm_running_mpi *bm_running_mpi(void);

/* Returns why this code cannot be used with the libraries that the process has loaded, or NULL if
 * it can. Each module of a back end exports this function. */
const char *bm_backend_misfit(void);

#endif
