/* The table of ABIs, and how to tell which of them a loaded MPI library has. */
#include "preload/backend/abi.h"

#include <dlfcn.h>
#include <stddef.h>

/* clang-format off */
const struct bm_abi bm_abis[BM_ABIS] = {
    [BM_ABI_MPICH] =    {"mpich", "MPICH", "MPIR_Dup_fn", 0x44000000,
                         "libmpi?(ch).so.*", {"hydra", "intelmpi"}},
    [BM_ABI_OPEN_MPI] = {"openmpi", "Open MPI", "ompi_mpi_comm_world", 0,
                         "libmpi.so.*", {"openmpi"}},
    [BM_ABI_STANDARD] = {"standard", "MPI 5's standard ABI", NULL, 0x101,
                         "libmpi_abi.so.*", {NULL}},
};
/* clang-format on */

/* The query can be called before MPI_Init. An MPI 5 library with an ABI of its own answers -1. */
const struct bm_abi *bm_abi_of(void *mpi)
{
    int (*get_version)(int *major, int *minor) = dlsym(mpi, "PMPI_Abi_get_version");
    int major, minor;
    if (get_version && get_version(&major, &minor) == 0 && major >= 0)
        return major == 1 ? &bm_abis[BM_ABI_STANDARD] : NULL;
    for (const struct bm_abi *abi = bm_abis; abi < bm_abis + BM_ABIS; abi++)
        if (abi->marker && dlsym(mpi, abi->marker))
            return abi;
    return NULL;
}

/* A program can have its own copy of a library's variable, which the library then uses too. The
 * global scope finds that copy. */
uintptr_t bm_abi_world(const struct bm_abi *abi, void *mpi)
{
    if (abi->world)
        return abi->world;
    void *world = dlsym(RTLD_DEFAULT, abi->marker);
    return (uintptr_t) (world ? world : dlsym(mpi, abi->marker));
}
