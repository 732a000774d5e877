/* bindmap-mpi: loads the MPI that fits the launcher, and runs the command in the back end for that
 * MPI; see cli/live.h. It links only libc, so the MPI gets its own hwloc and PMIx. */
#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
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

/* Load a library of abi from folder. */
static void *load_from(const char *folder, const struct bm_abi *abi)
{
    DIR *files = opendir(folder);
    void *library = NULL;
    for (struct dirent *file; files && !library && (file = readdir(files));) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, file->d_name);
        if (fnmatch(abi->file_pattern, file->d_name, FNM_EXTMATCH) == 0)
            library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    }
    if (files)
        closedir(files);
    return library ? mpi_in(library) : NULL;
}

/* Load the library of abi that is installed beside the launcher, if there is one and it has a back
 * end. That is the MPI on which the user's programs run, and the one that surely fits. */
static void *load_beside_launcher(const struct bm_launcher *launcher, const struct bm_abi *abi)
{
    static const char *const folders[] = {"lib", "lib64", "lib/release"};
    char program[PATH_MAX], path[PATH_MAX + 16];
    snprintf(path, sizeof path, "/proc/%d/exe", bm_launcher_process(launcher));
    if (!bm_backend_find(abi, BM_BACKEND_COMMAND, program) || !realpath(path, program))
        return NULL;
    const char *prefix = dirname(dirname(program));
    void *mpi = NULL;
    for (size_t i = 0; !mpi && i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%s/%s", prefix, folders[i]);
        mpi = load_from(path, abi);
    }
    return mpi;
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

/* Load the MPI for a job that an MPI's own launcher has started, whose ABI is own. */
static void *load_for_launcher(const struct bm_launcher *launcher, const struct bm_abi *own)
{
    bm_error_set("no back end for %s is installed; 'make install-backend' adds one",
                 launcher->type->title);
    void *mpi = load_beside_launcher(launcher, own);
    mpi = mpi ? mpi : load_beside_launcher(launcher, &bm_abis[BM_ABI_STANDARD]);
    return mpi ? mpi : load_default(own);
}

/* Load any MPI. A launcher such as srun suits Open MPI if it offers PMIx, and otherwise MPICH. */
static void *load_any(void)
{
    static const int orders[2][BM_ABIS] = {{BM_ABI_MPICH, BM_ABI_STANDARD, BM_ABI_OPEN_MPI},
                                           {BM_ABI_OPEN_MPI, BM_ABI_STANDARD, BM_ABI_MPICH}};
    const int *order = orders[bm_setting("PMIX_RANK") != NULL];
    bm_error_set("no back end is installed; 'make install-backend' adds one");
    void *mpi = NULL;
    for (int i = 0; !mpi && i < BM_ABIS; i++)
        mpi = load_default(&bm_abis[order[i]]);
    return mpi;
}

static void *load_mpi(void)
{
    struct bm_launcher launcher = bm_launcher_detect();
    const struct bm_abi *own = abi_of_launcher(launcher.type);
    void *mpi = mpi_in(RTLD_DEFAULT); /* a preloaded tool can have brought one already */
    if (!mpi && own)
        mpi = load_for_launcher(&launcher, own);
    /* One rank can run on an MPI that does not know its launcher. */
    return mpi || (own && launcher.size > 1) ? mpi : load_any();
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
