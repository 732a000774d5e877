/* The binary interfaces (ABIs) of MPI for which bindmap can have a back end. MPIs of one ABI have
 * the same handles, constants and structures, so that one compiled back end serves them all. This
 * code needs only libc. */
#ifndef BM_PRELOAD_BACKEND_ABI_H
#define BM_PRELOAD_BACKEND_ABI_H

#include <stdint.h>

/* A function that every real MPI has, and the stubs that serial programs link do not. */
#define BM_MPI_TEST_SYMBOL "PMPI_Comm_create_keyval"

struct bm_abi {
    const char *name;  /* the folder of its back end; configure picks the same names */
    const char *title; /* its name in messages */
    /* A symbol that only libraries of this ABI have. The standard ABI has a query instead. */
    const char *marker;
    uintptr_t world;          /* MPI_COMM_WORLD, or 0 if that is the address of marker */
    const char *file_pattern; /* matches the file names of its libraries, as in ksh */
    const char *launchers[2]; /* the launchers that come with its MPIs, as in launcher.h */
};

enum {
    BM_ABI_MPICH,
    BM_ABI_OPEN_MPI,
    BM_ABI_STANDARD,
    BM_ABIS
};

extern const struct bm_abi bm_abis[BM_ABIS];

/* The ABI of a loaded MPI library, given its handle from dlopen. NULL if it is not in the table. */
const struct bm_abi *bm_abi_of(void *mpi);

/* The value of MPI_COMM_WORLD in that library. */
uintptr_t bm_abi_world(const struct bm_abi *abi, void *mpi);

#endif
