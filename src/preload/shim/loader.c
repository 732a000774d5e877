/* Loads libbindmap-interpose at the first MPI call, if the process uses the MPI that bindmap was
 * built for. */
#include "preload/shim/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "preload/notice.h"
#include "preload/paths.h"
#include "preload/shim/affinity.h"
#include "preload/shim/imports.h"
#include "preload/shim/symbols.h"
#include "preload/variables.h"
#include "util/error.h"
#include "util/mpi_name.h"
#include "util/settings.h"

/* libbindmap-interpose's bindmap_route, or NULL if bindmap does not serve this process. */
static __typeof__(bindmap_route) *route;

/* Why bindmap does not serve this process, until the user has been told. */
static const char *_Atomic unreported_reason;

/* The little that bindmap must know of an MPI that it was not built for. */
struct family {
    const char *name;
    uintptr_t world; /* MPI_COMM_WORLD; 0 if it is not known */
};

/* Recognise Open MPI and MPICH by a symbol of each. MPI_COMM_WORLD is the address of a variable in
 * Open MPI, and a constant in MPICH's ABI. */
static struct family family_of(void *mpi)
{
    void *open_mpi_world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
    if (open_mpi_world || (open_mpi_world = dlsym(mpi, "ompi_mpi_comm_world")))
        return (struct family){"Open MPI", (uintptr_t) open_mpi_world};
    if (dlsym(mpi, "MPIR_Dup_fn"))
        return (struct family){"MPICH", 0x44000000};
    return (struct family){"another MPI", 0};
}

/* libbindmap-interpose names the MPI library by its soname. Unless that is the program's own MPI,
 * loading it would bring a second MPI into the process. */
static bindmap_status_t load_interpose_library(void *mpi)
{
    if (dlopen(BM_MPI_SONAME, RTLD_LAZY | RTLD_NOLOAD) != mpi)
        return bm_fail(BINDMAP_ERR_MPI,
                       "%s uses %s (%s), and this bindmap was built for " BM_MPI_NAME
                       " (" BM_MPI_SONAME ")",
                       program_invocation_short_name, family_of(mpi).name,
                       bm_symbols_file(dlsym(mpi, BM_MPI_TEST_SYMBOL)));
    char path[PATH_MAX];
    if (!bm_path_find((const char *[]){"libbindmap-interpose.so", NULL}, path))
        return bm_fail(BINDMAP_ERR_SYSTEM, "libbindmap-interpose.so is not beside %s",
                       bm_symbols_file(&route));
    void *interpose = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!interpose)
        return bm_fail(BINDMAP_ERR_SYSTEM, "%s", dlerror());
    route = dlsym(interpose, "bindmap_route");
    return BINDMAP_OK;
}

static void load(void)
{
    static char reason[BM_ERROR_SIZE];
    if (bm_setting_bool(BM_VARIABLE_DISABLE, false) ||
        !load_interpose_library(bm_symbols_mpi(NULL)))
        return;
    snprintf(reason, sizeof reason, "%s", bindmap_last_error());
    unreported_reason = reason;
}

void *bm_loader_find(const char *name, void (*reset_targets)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!bm_symbols_mpi(NULL))
        bm_imports_correct_all();
    if (bm_symbols_mpi(NULL))
        pthread_once(&once, load);
    bool is_pmpi = name[0] == 'P';
    const struct bm_symbol *symbol = bm_symbols_find(name + is_pmpi);
    const struct bm_shim shim = {bm_symbols_look_up, reset_targets, bm_affinity_share_pins};
    void *function = route          ? route(&shim, name)
                     : is_pmpi      ? symbol->pmpi
                     : symbol->next ? symbol->next
                                    : bm_symbols_without_us(name, NULL);
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
    if (function)
        return function;
    /* Without us, the dynamic linker would have ended the process. */
    fprintf(stderr, "bindmap: %s calls %s, which none of its libraries has\n",
            program_invocation_short_name, name);
    fflush(NULL);
    _exit(BM_EXIT_FAILURE);
}

/* Check that the launcher fits an MPI that bindmap does not serve, which is called through
 * dlsym. */
static void check_launcher(void *mpi)
{
    int (*initialized)(int *) = dlsym(mpi, "PMPI_Initialized");
    int (*comm_size)(uintptr_t, int *) = dlsym(mpi, "PMPI_Comm_size");
    struct family family = family_of(mpi);
    int is_running = 0, size;
    if (family.world && !initialized(&is_running) && is_running &&
        !comm_size(family.world, &size)) {
        bm_notice_detach_singleton(size);
        bm_notice_check_launcher(size, family.name, dlsym(mpi, "PMPI_Finalize"));
    }
    dlerror();
}

/* The first intercepted call that returns is the one that has started MPI. */
int bm_loader_after_first_call(int code)
{
    const char *reason = atomic_exchange(&unreported_reason, NULL);
    if (reason) {
        check_launcher(bm_symbols_mpi(NULL));
        bm_notice_step_aside(bm_launcher_detect().rank <= 0, reason);
    }
    return code;
}
