/* Finds the vendor and version of the running MPI in the text of MPI_Get_library_version. */
#include "comm/running.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "topo/hwloc_compat.h"

/* The first row whose mark is in the text's first line wins. The version is the next number. */
static const struct {
    const char *mark, *name;
} vendors[] = {
    [BM_INTEL_MPI] = {"Intel(R) MPI", "Intel MPI"}, [BM_MVAPICH] = {"MVAPICH", "MVAPICH"},
    [BM_CRAY_MPICH] = {"CRAY MPICH", "Cray MPICH"}, [BM_MPICH] = {"MPICH", "MPICH"},
    [BM_OPEN_MPI] = {"Open MPI", "Open MPI"},       [BM_OTHER_MPI] = {"", "an unknown MPI"},
};

static struct bm_running_mpi running;

static void identify(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "", *at;
    int length;
    PMPI_Get_library_version(text, &length);
    text[strcspn(text, "\n")] = '\0';
    while (!(at = strstr(text, vendors[running.vendor].mark)))
        running.vendor++;
    running.name = vendors[running.vendor].name;
    running.major = (int) strtol(at + strcspn(at, "0123456789"), &at, 10);
    running.minor = *at == '.' ? (int) strtol(at + 1, NULL, 10) : 0;
}

const struct bm_running_mpi *bm_running_mpi(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return &running;
}

/* abi_misfit returns why an MPI that seems to have our ABI does not, or NULL. */
#if defined BM_ABI_IS_openmpi

/* Open MPI 3, 4 and 5 have one ABI. Any other major version can have an ABI of its own. */
static int abi_number(int major)
{
    return major >= 3 && major <= 5 ? 3 : major;
}

static const char *abi_misfit(const struct bm_running_mpi *mpi)
{
    bool fits =
        mpi->vendor != BM_OPEN_MPI || abi_number(mpi->major) == abi_number(OMPI_MAJOR_VERSION);
    return fits ? NULL : "it was built on a version of Open MPI that has another ABI";
}

#elif defined BM_ABI_IS_standard

/* Intel MPI 2021.17 reports the standard ABI, but has other values for MPI_CHARACTER and
 * MPI_ERRORS_RETURN. No later version has been checked. MPICH before 5 is older than the standard.
 */
static const char *abi_misfit(const struct bm_running_mpi *mpi)
{
    bool is_draft = mpi->vendor == BM_INTEL_MPI || (mpi->vendor == BM_MPICH && mpi->major < 5);
    return is_draft ? "this MPI has only a draft of the standard ABI" : NULL;
}

#else

static const char *abi_misfit(const struct bm_running_mpi *mpi)
{
    (void) mpi;
    return NULL;
}

#endif

const char *bm_backend_misfit(void)
{
    const char *reason = abi_misfit(bm_running_mpi());
    if (reason)
        return reason;
    return bm_hwloc_check() == BINDMAP_OK ? NULL : bindmap_last_error();
}
