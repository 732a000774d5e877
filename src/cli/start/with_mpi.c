/* bindmap-mpi: loads the MPI that fits the launcher, and runs the command in the back end for that
 * MPI; see cli/live.h. It links only libc, so the MPI gets its own hwloc and PMIx. */
#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/live.h"
#include "launch/launcher.h"
#include "preload/backend/backend.h"
#include "util/error.h"
#include "util/settings.h"

/* The handle of the MPI library that handle is or depends on, or NULL. */
static void *mpi_in(void *handle)
{
    Dl_info info;
    void *function = dlsym(handle, BM_MPI_TEST_SYMBOL);
    return function && dladdr(function, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                               : NULL;
}

/* The ABI of the MPI that a launcher is part of, or NULL for one such as srun. */
static const struct bm_abi *abi_of_launcher(const struct bm_launcher_type *type)
{
    for (const struct bm_abi *abi = bm_abis; abi < bm_abis + BM_ABIS; abi++)
        for (size_t i = 0; i < sizeof abi->launchers / sizeof *abi->launchers; i++)
            if (abi->launchers[i] && !strcmp(abi->launchers[i], type->name))
                return abi;
    return NULL;
}

/* Load the library of abi that is installed beside the launcher, if there is one and it has a back
 * end. That is the MPI on which the user's programs run, and the one that surely fits. */
static void *load_beside_launcher(const struct bm_launcher *launcher, const struct bm_abi *abi)
{
    char path[PATH_MAX], pattern[PATH_MAX + 64];
    snprintf(pattern, sizeof pattern, "/proc/%d/exe", bm_launcher_process(launcher));
    if (!bm_backend_find(abi, BM_BACKEND_COMMAND, path) || !realpath(pattern, path))
        return NULL;
    snprintf(pattern, sizeof pattern, "%s/../{lib,lib64,lib/release}/%s", dirname(path),
             abi->file_pattern);
    glob_t files;
    void *library = NULL;
    if (glob(pattern, GLOB_BRACE, NULL, &files) == 0)
        library = dlopen(files.gl_pathv[0], RTLD_LAZY | RTLD_GLOBAL);
    globfree(&files);
    return library ? mpi_in(library) : NULL;
}

/* Load the MPI on which the back end for abi was built. */
static void *load_default(const struct bm_abi *abi)
{
    char path[PATH_MAX];
    if (!bm_backend_find(abi, BM_BACKEND_DEFAULT_MPI, path))
        return NULL;
    void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library)
        bm_error_set("the MPI of the back end for %s cannot be loaded: %s", abi->title, dlerror());
    return library ? mpi_in(library) : NULL;
}

/* A launcher that belongs to no MPI suits Open MPI if it offers PMIx, and otherwise MPICH. A back
 * end that does not suit the launcher is the last resort: it works for one rank, and with several
 * the command says what is wrong. */
static void *load_mpi(void)
{
    struct bm_launcher launcher = bm_launcher_detect();
    const struct bm_abi *own = abi_of_launcher(launcher.type);
    const struct bm_abi *standard = &bm_abis[BM_ABI_STANDARD];
    const struct bm_abi *likely =
        &bm_abis[bm_setting("PMIX_RANK") ? BM_ABI_OPEN_MPI : BM_ABI_MPICH];
    bm_error_set("no back end for an MPI is installed; 'make install-backend' adds one");
    /* A preloaded tool can have brought an MPI already. */
    void *mpi = mpi_in(RTLD_DEFAULT);
    if (!mpi && own)
        mpi = load_beside_launcher(&launcher, own);
    if (!mpi && own)
        mpi = load_beside_launcher(&launcher, standard);
    const struct bm_abi *const order[] = {own ? own : likely, standard, &bm_abis[BM_ABI_MPICH],
                                          &bm_abis[BM_ABI_OPEN_MPI]};
    for (size_t i = 0; !mpi && i < sizeof order / sizeof(void *); i++)
        mpi = load_default(order[i]);
    return mpi;
}

int main(int argc, char **argv)
{
    void *mpi = load_mpi();
    __typeof__(bindmap_command) *command =
        mpi ? bm_backend_load(mpi, BM_BACKEND_COMMAND, "bindmap_command") : NULL;
    if (command)
        return command(argc, argv);
    /* The other nodes may have what this one lacks, and their ranks must not wait for ours. */
    if (bm_launcher_detect().local_rank <= 0)
        cli_fail_here(CLI_FAILURE, "%s", bindmap_last_error());
    cli_wait_for_printing_rank();
    bm_launcher_abort(CLI_FAILURE);
    return CLI_FAILURE;
}
