/* Generates the preload's wrappers of MPI functions from the table in calls.def. A generated
 * wrapper either serves a call, which means that bindmap's own collectives carry it out, or passes
 * it on once with the program's arguments. layers.h explains the layers that it is passed on to. */
#include "coll/call/fast.h"
#include "coll/setup/lifecycle.h"
#include "preload/layers.h"

/* clang-format off */

/* The ACTIONs of calls.def. Each expands to the wrapper's role (enum bm_role), the macro that
 * generates the wrapper, and an argument for that macro. BM_DROP generates nothing. */
#define WATCH             BM_ROLE_NONE,     BM_DROP,   /* no wrapper; only --profile records it */
#define SPAWN             BM_ROLE_REPLACES, BM_DROP,   /* spawn.c has the wrapper */
#define SERVE(COLLECTIVE) BM_ROLE_REPLACES, SERVE_WRAPPER,  COLLECTIVE
#define START(FUNCTION)   BM_ROLE_STARTS,   CUSTOM_WRAPPER, FUNCTION
#define EXTEND(FUNCTION)  BM_ROLE_EXTENDS,  CUSTOM_WRAPPER, FUNCTION
#define NEW_COMM          BM_ROLE_EXTENDS,  NEW_COMM_WRAPPER,
#define FREE_COMM         BM_ROLE_EXTENDS,  FREE_COMM_WRAPPER,
#define PROBE             BM_ROLE_EXTENDS,  PROBE_WRAPPER,

/* clang-format on */

/* ---- Probes after a served collective ----
 *
 * A program may send a message, call a collective, and expect the receiver's next MPI_Iprobe to
 * find the message. That works with the MPI's own collectives, which drive the MPI's progress and
 * so take the message in. A served collective may not call the MPI at all, and MPI_Iprobe drives
 * progress only after it has looked for a match. So after a served call, the wrapper of a probe
 * drives progress first. */

/* Whether a call has been served since a probe last found nothing. */
static atomic_bool needs_progress;

static inline int after_serving(int code)
{
    if (!atomic_load_explicit(&needs_progress, memory_order_relaxed))
        atomic_store_explicit(&needs_progress, true, memory_order_relaxed);
    return code;
}

static void progress_if_needed(MPI_Comm comm)
{
    if (needs_progress)
        bm_coll_progress(comm);
}

static int after_probe(int code, const int *flag)
{
    if (code == MPI_SUCCESS && needs_progress && !*flag)
        atomic_store_explicit(&needs_progress, false, memory_order_relaxed);
    return code;
}

/* ---- The macros that generate wrappers ---- */

/* Serve the collective with the code in src/coll, or call the MPI if that code declines. */
#define SERVE_WRAPPER(COLLECTIVE, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                       \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        struct bm_args args = {.is_large = IS_LARGE};                                              \
        BM_ASSIGNMENTS(__VA_ARGS__)                                                                \
        int code = bm_coll_call(COLLECTIVE, &args);                                                \
        return code != BM_COLL_PASS ? after_serving(code) : P##FUNCTION(__VA_ARGS__);              \
    }

/* Define two functions that return BODY, an expression that calls the function pointer next. In the
 * wrapper FUNCTION, next is the layer below, which is a PMPI tool or the MPI. In
 * past_tool_FUNCTION, next is always the MPI's PMPI function, since that variant is for
 * redirected calls of the PMPI function, which must not go to a tool. */
#define AROUND_NEXT(BODY, CALL, FUNCTION, PARAMETERS)                                              \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        __typeof__(FUNCTION) *next = BM_UNDER(wrapper, FUNCTION, CALL, false);                     \
        return BODY;                                                                               \
    }                                                                                              \
                                                                                                   \
    static int past_tool_##FUNCTION PARAMETERS                                                     \
    {                                                                                              \
        __typeof__(FUNCTION) *next = P##FUNCTION;                                                  \
        return BODY;                                                                               \
    }

/* Call OURS, one of the functions in layers.h, with the next layer and the program's arguments. */
#define CUSTOM_WRAPPER(OURS, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                            \
    AROUND_NEXT(OURS(next, __VA_ARGS__), CALL, FUNCTION, PARAMETERS)

/* Set the collectives up on a new communicator, if code is MPI_SUCCESS. Returns code. */
static int set_up_new_comm(int code, enum bm_mpi_call call, MPI_Comm parent,
                           const MPI_Comm *new_comm)
{
    if (code == MPI_SUCCESS)
        bm_coll_comm_created(parent, *new_comm, call != BM_MPI_Comm_create_group);
    return code;
}

/* Let the MPI create a communicator, and then set it up. comm and new_comm are names of parameters
 * in calls.def, as flag is below. DETAIL, here and below, is the ACTION's empty argument. */
#define NEW_COMM_WRAPPER(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                        \
    AROUND_NEXT(set_up_new_comm(next(__VA_ARGS__), CALL, comm, new_comm), CALL, FUNCTION,          \
                PARAMETERS)

/* Release a communicator's state before the MPI frees the communicator. */
#define FREE_COMM_WRAPPER(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, COMM)                      \
    AROUND_NEXT(bm_coll_free_comm(COMM, next), CALL, FUNCTION, PARAMETERS)

#define PROBE_WRAPPER(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                           \
    AROUND_NEXT((progress_if_needed(comm), after_probe(next(__VA_ARGS__), flag)), CALL, FUNCTION,  \
                PARAMETERS)

/* clang-format off */

/* Generate the wrapper of each call, and of its large-count form if it has one. The ACTION expands
 * to the first three arguments of WRAP. */
#define WRAP(ROLE, GENERATOR, ...) GENERATOR(__VA_ARGS__)
#define CALL(NAME, FORMS, ACTION, PAYLOAD, WAITS, ...) \
    WRAP(ACTION, BM_MPI_##NAME, false, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), __VA_ARGS__) \
    BM_IF_##FORMS(WRAP(ACTION, BM_MPI_##NAME, true, MPI_##NAME##_c, \
                       BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"

/* The table of wrappers. ROW makes one call's struct bm_wrapper, with the macro for its role. */
#define ROW(ROLE, ...)                       {ROLE, ROLE##_ROW(__VA_ARGS__)},
#define BM_ROLE_NONE_ROW(FUNCTION, IF_LARGE)     {NULL}, NULL
#define BM_ROLE_REPLACES_ROW(FUNCTION, IF_LARGE) {FUNCTION, IF_LARGE(FUNCTION##_c)}, NULL
#define BM_ROLE_EXTENDS_ROW(FUNCTION, IF_LARGE)  {FUNCTION}, past_tool_##FUNCTION
#define BM_ROLE_STARTS_ROW                       BM_ROLE_EXTENDS_ROW

const struct bm_wrapper bm_wrappers[BM_MPI_CALLS] = {
#define CALL(NAME, FORMS, ACTION, ...) BM_APPLY(ROW, BM_FIRST(ACTION), MPI_##NAME, BM_IF_##FORMS)
#include "preload/calls.def"
};

/* clang-format on */
