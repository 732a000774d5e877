/* Turns on yielding in the progress loop of Open MPI, of MPICH 5, or of an older MPICH on UCX. MPI
 * has no standard way to do that, so this uses the internals of each. */
#include "preload/idle/yield.h"

#include <dlfcn.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "preload/backend/abi.h"
#include "preload/call_chain.h"
#include "preload/elf.h"
#include "shm/wait.h"
#include "util/settings.h"

/* What the MPI does when it is idle: bm_idle, or bm_idle_alone if it only lends. */
static void (*idle)(void);

/* Find a function as the MPI does, which need not be in the global scope itself. */
static void *find(const char *name)
{
    void *global = dlsym(RTLD_DEFAULT, name);
    return global ? global : dlsym(bm_call_chains_shim()->mpi, name);
}

/* ---- Redirecting one library's calls of one function ---- */

struct hook {
    const char *name;
    void *function;
    struct bm_object library;
};

static void try_import(const struct bm_import *import, void *context)
{
    const struct hook *hook = context;
    if (!strcmp(import->name, hook->name))
        bm_object_redirect(&hook->library, import->slot, hook->function);
}

/* Make the library that contains address call function wherever it calls name. Nothing is
 * redirected before this runs, so a job that is not crowded pays nothing. */
static void hook_call(const void *address, const char *name, void *function)
{
    struct hook hook = {.name = name, .function = function};
    if (bm_object_at(address, &hook.library))
        bm_object_each_import(&hook.library, try_import, &hook);
}

/* ---- Open MPI. It calls sched_yield if mpi_yield_when_idle is set. ---- */

static int idle_for_yield(void)
{
    idle();
    return 0;
}

/* Returns false if the MPI is not Open MPI. Open MPI reads mpi_yield_when_idle in MPI_Init, before
 * any rank knows the others' CPUs, so this calls the internal function that sets it. Whether it
 * yields then follows the user's setting, if there is one. */
static bool enable_in_open_mpi(void)
{
    bool (*set)(bool) = find("opal_progress_set_yield_when_idle");
    if (!set)
        return false;
    bool did_yield = set(true);
    if (did_yield)
        idle = bm_idle;
    else if (bm_setting("OMPI_MCA_mpi_yield_when_idle"))
        idle = bm_idle_alone;
    hook_call(set, "sched_yield", idle_for_yield);
    return true;
}

/* ---- MPICH 5, which has control variables for it ---- */

/* Set a control variable to 1, unless the user has set it in the environment. */
static void turn_on(const char *variable)
{
    int index, count, on = 1;
    MPI_T_cvar_handle handle;
    if (bm_setting(variable) || PMPI_T_cvar_get_index(variable, &index) != MPI_SUCCESS ||
        PMPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return;
    PMPI_T_cvar_write(handle, &on);
    PMPI_T_cvar_handle_free(&handle);
}

/* With these variables, MPICH sleeps for a microsecond when it is idle. */
static int idle_for_sleep(useconds_t microseconds)
{
    return microseconds > 1 ? usleep(microseconds) : idle_for_yield();
}

/* Returns false if the MPI lacks these variables. The MPI_T interface is never finalized, since
 * MVAPICH crashes in a later collective once it has been. */
static bool enable_in_mpich(void)
{
    static const char *const variables[] = {"MPIR_CVAR_CH4_PROGRESS_THROTTLE",
                                            "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT",
                                            "MPIR_CVAR_POLLS_BEFORE_YIELD"};
    int level, index;
    PMPI_Query_thread(&level);
    if (PMPI_T_init_thread(level, &level) != MPI_SUCCESS ||
        PMPI_T_cvar_get_index(variables[1], &index) != MPI_SUCCESS)
        return false;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        turn_on(variables[i]);
    if (bm_before_yield) {
        hook_call(find(BM_MPI_TEST_SYMBOL), "usleep", idle_for_sleep);
        hook_call(find(BM_MPI_TEST_SYMBOL), "sched_yield", idle_for_yield);
    }
    return true;
}

/* ---- An older MPICH on UCX. Each turn of its loop asks UCX for the number of events. ---- */

static unsigned (*ucx_progress)(void *worker);

static unsigned progress_or_idle(void *worker)
{
    unsigned events = ucx_progress(worker);
    if (!events)
        idle();
    return events;
}

static void hook_ucx(void)
{
    static const char name[] = "ucp_worker_progress";
    if ((ucx_progress = find(name)))
        hook_call(find(BM_MPI_TEST_SYMBOL), name, progress_or_idle);
}

void bm_yield_start(bool yields)
{
    idle = yields ? bm_idle : bm_idle_alone;
    if (!enable_in_open_mpi() && !enable_in_mpich())
        hook_ucx();
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
}
