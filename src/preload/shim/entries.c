/* All that a preloaded process holds until it calls MPI: one jump for each intercepted function.
 *
 * Linking MPI here would run its constructors in every shell and script under the preload. They
 * take over signals, can cost tenths of a second, and would shadow an MPI that is loaded later. */
#include <stdatomic.h>

#include "preload/calls.h"
#include "preload/shim/loader.h"
#include "preload/shim/rebind.h"
#include "preload/shim/symbols.h"

static void forget(void);

/* clang-format off */
#define CALL_FORMS(NAME, FORTRAN_NAME, FORMS, ACTION, PAYLOAD, ...) \
    ENTRY(int, return, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), (__VA_ARGS__)) \
    BM_IF_LARGE(FORMS)(ENTRY(int, return, MPI_##NAME##_c, BM_LARGE_PARAMETERS(__VA_ARGS__), (__VA_ARGS__))) \
    BM_IF_FORTRAN(FORMS)(FORTRAN_ENTRY(mpi_##FORTRAN_NAME##_, FORMS, __VA_ARGS__) \
                         FORTRAN_ENTRY(mpi_##FORTRAN_NAME##_f08_, FORMS, __VA_ARGS__))
#define FORTRAN_ENTRY(NAME, FORMS, ...) \
    ENTRY(void, , NAME, BM_FORTRAN_PARAMETERS(FORMS, __VA_ARGS__), BM_FORTRAN_ARGUMENTS(FORMS, __VA_ARGS__))
/* clang-format on */

/* A function jumps through a pointer, whose first target looks the real one up. RETURN is empty
 * for a subroutine. */
#define ENTRY(TYPE, RETURN, NAME, PARAMETERS, ARGUMENTS)                                           \
    typedef TYPE NAME##_function PARAMETERS;                                                       \
    static NAME##_function NAME##_first;                                                           \
    static NAME##_function *_Atomic NAME##_target = NAME##_first;                                  \
                                                                                                   \
    __attribute__((cold)) static TYPE NAME##_first PARAMETERS                                      \
    {                                                                                              \
        NAME##_function *found = (NAME##_function *) bm_loader_find(#NAME, forget);                \
        atomic_store_explicit(&NAME##_target, found, memory_order_release);                        \
        RETURN found ARGUMENTS;                                                                    \
    }                                                                                              \
                                                                                                   \
    TYPE NAME PARAMETERS                                                                           \
    {                                                                                              \
        RETURN atomic_load_explicit(&NAME##_target, memory_order_acquire) ARGUMENTS;               \
    }
#define CALL CALL_FORMS
#include "preload/calls.def"
#undef ENTRY

static void forget(void)
{
#define ENTRY(TYPE, RETURN, NAME, ...)                                                             \
    atomic_store_explicit(&NAME##_target, NAME##_first, memory_order_release);
#define CALL CALL_FORMS
#include "preload/calls.def"
}

/* ---- Starting under a tool that takes MPI_Init before us ---- */

#define FOUND(FUNCTION) ((__typeof__(FUNCTION) *) bm_loader_find(#FUNCTION, forget))

static int start(int code)
{
    return ((int (*)(int)) bm_loader_find(BM_START_NAME, forget))(code);
}

static int init(int *argc, char ***argv)
{
    return start(FOUND(PMPI_Init)(argc, argv));
}

static int init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start(FOUND(PMPI_Init_thread)(argc, argv, required, provided));
}

/* All ranks must start bindmap together, and no later call is sure to be made by all. Defining
 * PMPI_Init would do, but would hide the MPI's from every program. */
__attribute__((constructor)) static void get_under_tool(void)
{
    static const char *const names[] = {"MPI_Init",      "MPI_Init_thread",
                                        "mpi_init_",     "mpi_init_thread_",
                                        "mpi_init_f08_", "mpi_init_thread_f08_"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (bm_symbols_is_taken(names[i])) {
            bm_rebind("PMPI_Init", (void *) init);
            bm_rebind("PMPI_Init_thread", (void *) init_thread);
            return;
        }
    }
}
