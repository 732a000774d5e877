/* Loads libbindmap-interpose at the first MPI call, from the back end for the process's MPI. */
#include "preload/shim/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "preload/backend/backend.h"
#include "preload/notice.h"
#include "preload/paths.h"
#include "preload/shim/affinity.h"
#include "preload/shim/imports.h"
#include "preload/shim/symbols.h"
#include "preload/variables.h"
#include "util/error.h"
#include "util/settings.h"

/* libbindmap-interpose's bindmap_route, or NULL if bindmap does not serve this process. */
static __typeof__(bindmap_route) *route;

/* Why bindmap does not serve this process, until the user has been told. */
static const char *_Atomic unreported_reason;

/* If Open MPI's mpiexec reaches other nodes by ssh, only the ranks on its own node inherit a site's
 * preload. They would wait in vain for the others, and end the job. A rank cannot tell how the
 * other nodes were reached, so a site's preload leaves all such jobs alone. */
static bool may_lack_other_nodes(void)
{
    if (!bm_setting_bool(BM_VARIABLE_ONE_NODE_ONLY, false) || bm_setting(BM_VARIABLE_COMMAND))
        return false;
    struct bm_launcher launcher = bm_launcher_detect();
    return !strcmp(launcher.type->name, "openmpi") && launcher.local_size != launcher.size;
}

static void load(void)
{
    static char reason[BM_ERROR_SIZE];
    if (bm_setting_bool(BM_VARIABLE_DISABLE, false) || may_lack_other_nodes() ||
        (route = bm_backend_load(bm_symbols_mpi(NULL), BM_BACKEND_INTERPOSE, "bindmap_route")))
        return;
    snprintf(reason, sizeof reason, "%s", bindmap_last_error());
    unreported_reason = reason;
}

/* The second candidate is for the build tree. */
static bool find_command(char path[PATH_MAX])
{
    return bm_path_find((const char *[]){BM_LIB_TO_BIN "/bindmap", "../bindmap", NULL}, path);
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
    const struct bm_shim shim = {bm_symbols_mpi(NULL), find_command, bm_symbols_look_up,
                                 reset_targets, bm_affinity_share_pins};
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
    const struct bm_abi *abi = bm_abi_of(mpi);
    int is_running = 0, size;
    if (abi && !initialized(&is_running) && is_running &&
        !comm_size(bm_abi_world(abi, mpi), &size)) {
        bm_notice_detach_singleton(size);
        bm_notice_check_launcher(size, abi->title, dlsym(mpi, "PMPI_Finalize"));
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
