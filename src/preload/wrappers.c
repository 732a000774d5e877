/* The wrappers, one for each row of calls.def and its large-count form. A wrapper either serves a
 * call, or makes the program's own call once, with the program's arguments. */
#include "coll/call/fast.h"
#include "coll/setup/lifecycle.h"
#include "preload/layers.h"

/* clang-format off */

/* The actions:        role,             the macro that makes the wrapper, and a detail for it. */
#define WATCH             BM_ROLE_NONE,     BM_DROP,   /* only the profile wants the call */
#define SPAWN             BM_ROLE_REPLACES, BM_DROP,   /* spawn.c has the wrapper */
#define SERVE(COLLECTIVE) BM_ROLE_REPLACES, SERVING,   COLLECTIVE
#define START(FUNCTION)   BM_ROLE_STARTS,   BY_HAND,   FUNCTION
#define EXTEND(FUNCTION)  BM_ROLE_EXTENDS,  BY_HAND,   FUNCTION
#define ADOPT             BM_ROLE_EXTENDS,  ADOPTING,
#define RELEASE           BM_ROLE_EXTENDS,  RELEASING,
#define PROBE             BM_ROLE_EXTENDS,  PROBING,

/* clang-format on */

/* ---- Probes after a served collective ----
 *
 * The MPI's own collective would have taken in the messages that were sent before it. A probe takes
 * them in only after it has looked, and so would miss one that it finds without us. */

/* Whether a call has been served since a probe last found nothing. */
static atomic_bool is_behind;

static inline int served(int code)
{
    if (!atomic_load_explicit(&is_behind, memory_order_relaxed))
        atomic_store_explicit(&is_behind, true, memory_order_relaxed);
    return code;
}

static void catch_up(MPI_Comm comm)
{
    if (is_behind)
        bm_coll_progress(comm);
}

static int probed(int code, const int *flag)
{
    if (code == MPI_SUCCESS && is_behind && !*flag)
        atomic_store_explicit(&is_behind, false, memory_order_relaxed);
    return code;
}

/* ---- The makers ---- */

/* Offer the call to src/coll. */
#define SERVING(COLLECTIVE, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                             \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        struct bm_args args = {.is_large = IS_LARGE};                                              \
        BM_ASSIGNMENTS(__VA_ARGS__)                                                                \
        int code = bm_coll_call(COLLECTIVE, &args);                                                \
        return code != BM_COLL_PASS ? served(code) : P##FUNCTION(__VA_ARGS__);                     \
    }

/* A wrapper that calls the next layer, and its twin that calls the MPI. */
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

#define BY_HAND(OURS, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                                   \
    AROUND_NEXT(OURS(next, __VA_ARGS__), CALL, FUNCTION, PARAMETERS)

/* Tell src/coll of a new communicator. */
static int adopt(int code, enum bm_mpi_call call, MPI_Comm parent, const MPI_Comm *made)
{
    if (code == MPI_SUCCESS)
        bm_coll_comm_created(parent, *made, call != BM_MPI_Comm_create_group);
    return code;
}

#define ADOPTING(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                                \
    AROUND_NEXT(adopt(next(__VA_ARGS__), CALL, comm, new_comm), CALL, FUNCTION, PARAMETERS)

/* End a communicator's collectives before it goes. */
#define RELEASING(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, COMM)                              \
    AROUND_NEXT(bm_coll_free_comm(COMM, next), CALL, FUNCTION, PARAMETERS)

#define PROBING(DETAIL, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                                 \
    AROUND_NEXT((catch_up(comm), probed(next(__VA_ARGS__), flag)), CALL, FUNCTION, PARAMETERS)

/* clang-format off */

#define WRAP(ROLE, MAKER, ...) MAKER(__VA_ARGS__)
#define CALL(NAME, FORMS, ACTION, PAYLOAD, ...) \
    WRAP(ACTION, BM_MPI_##NAME, false, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), __VA_ARGS__) \
    BM_IF_##FORMS(WRAP(ACTION, BM_MPI_##NAME, true, MPI_##NAME##_c, \
                       BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"

/* The functions of each role. */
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
