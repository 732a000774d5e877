/* The C wrappers, one for each row of calls.def and its large-count form. */
#include <sched.h>

#include "coll/call.h"
#include "preload/layers.h"
#include "preload/yield.h"

/* clang-format off */

/* The actions:        role,              the macro that makes the wrapper, and a detail for it. */
#define WATCH             BM_ROLE_NONE,      BM_DROP,       /* only the profile wants the call */
#define START             BM_ROLE_STARTS,    BM_DROP,       /* these three are written by hand */
#define EXTEND            BM_ROLE_EXTENDS,   BM_DROP,
#define REPLACE           BM_ROLE_REPLACES,  BM_DROP,
#define SERVE(COLLECTIVE) BM_ROLE_REPLACES,  SERVING,       COLLECTIVE
#define ADOPT(PARENT)     BM_ROLE_EXTENDS,   ADOPTING,      PARENT
#define RELEASE           BM_ROLE_EXTENDS,   RELEASING,
#define PROBE             BM_ROLE_EXTENDS,   PROBING,
#define POLL(FOUND)       BM_ROLE_YIELDS,    POLLING,       FOUND
#define UNTIL(TEST)       BM_ROLE_YIELDS,    TESTING,       TEST
#define YIELD(FUNCTION)   BM_ROLE_YIELDS,    YIELDING,      FUNCTION
#define AS_REQUEST        BM_ROLE_YIELDS,    REQUESTING,
#define ALL_AS_REQUEST    BM_ROLE_ALL_YIELD, ALL_REQUESTING,

/* clang-format on */

/* Whether a call has been served since a probe last found the MPI idle. */
static atomic_bool is_behind;

static inline int served(int code)
{
    if (!atomic_load_explicit(&is_behind, memory_order_relaxed))
        atomic_store_explicit(&is_behind, true, memory_order_relaxed);
    return code;
}

/* Offer the call to src/coll. */
#define SERVING(COLLECTIVE, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                \
    __attribute__((noinline, cold)) static int crowded_##FUNCTION PARAMETERS                       \
    {                                                                                              \
        PASS_ON(FUNCTION, NONBLOCKING, __VA_ARGS__);                                               \
    }                                                                                              \
                                                                                                   \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        struct bm_args args = {.is_large = IS_LARGE};                                              \
        BM_ASSIGNMENTS(__VA_ARGS__)                                                                \
        int code = bm_coll_call(COLLECTIVE, &args);                                                \
        return code != BM_COLL_PASS   ? served(code)                                               \
               : bm_yielding.anywhere ? crowded_##FUNCTION(__VA_ARGS__)                            \
                                      : P##FUNCTION(__VA_ARGS__);                                  \
    }

/* Tell src/coll of a new communicator. */
#define ADOPTING(PARENT, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                   \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        int code = BM_UNDER(wrapper, FUNCTION, CALL, IS_LARGE)(__VA_ARGS__);                       \
        if (code == MPI_SUCCESS)                                                                   \
            bm_coll_adopt(PARENT, *new_comm, CALL != BM_MPI_Comm_create_group);                    \
        return code;                                                                               \
    }

/* End a communicator's collectives before it goes. */
#define RELEASING(DETAIL, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, COMM)                 \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        return bm_coll_free_comm(COMM, BM_UNDER(wrapper, FUNCTION, CALL, IS_LARGE));               \
    }

/* The MPI's own collective would have taken in the messages that were sent before it. Open MPI's
 * probe does so only after it has looked, so after one of ours it must look again. */
#define PROBING(DETAIL, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                    \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        int code = BM_UNDER(wrapper, FUNCTION, CALL, IS_LARGE)(__VA_ARGS__);                       \
        if (code == MPI_SUCCESS && !*flag && is_behind) {                                          \
            code = P##FUNCTION(__VA_ARGS__);                                                       \
            atomic_store_explicit(&is_behind, *flag, memory_order_relaxed);                        \
        }                                                                                          \
        if (code == MPI_SUCCESS && !*flag && bm_yielding.here)                                     \
            sched_yield();                                                                         \
        return code;                                                                               \
    }

/* Yield after a test that found nothing, since the program may be in a loop of them. */
#define POLLING(FOUND, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                     \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        int code = P##FUNCTION(__VA_ARGS__);                                                       \
        if (code == MPI_SUCCESS && !*FOUND)                                                        \
            sched_yield();                                                                         \
        return code;                                                                               \
    }

/* Repeat a test, which sets done. */
#define TESTING(TEST, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                      \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        int code, done;                                                                            \
        BM_YIELD_UNTIL(code = TEST, done);                                                         \
        return code;                                                                               \
    }

/* Call a function of yield.h. */
#define YIELDING(OURS, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                     \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        int code = OURS(__VA_ARGS__);                                                              \
        return code == BM_YIELD_PASS ? P##FUNCTION(__VA_ARGS__) : code;                            \
    }

/* Make the nonblocking call, and wait for it. */
#define REQUESTING(DETAIL, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)                 \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        return bm_yield_finish(NONBLOCKING(__VA_ARGS__, &request), &request, comm);                \
    }

/* Likewise for a collective, if all of its ranks will. */
#define ALL_REQUESTING(DETAIL, CALL, IS_LARGE, FUNCTION, NONBLOCKING, PARAMETERS, ...)             \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        PASS_ON(FUNCTION, NONBLOCKING, __VA_ARGS__);                                               \
    }

#define PASS_ON(FUNCTION, NONBLOCKING, ...)                                                        \
    struct bm_args args = {0};                                                                     \
    BM_ASSIGNMENTS(__VA_ARGS__)                                                                    \
    MPI_Request request = MPI_REQUEST_NULL;                                                        \
    return bm_yield_suits(&args)                                                                   \
               ? bm_yield_finish(NONBLOCKING(__VA_ARGS__, &request), &request, comm)               \
               : P##FUNCTION(__VA_ARGS__)

/* clang-format off */

#define WRAP(ROLE, MAKER, ...) MAKER(__VA_ARGS__)
#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, PAYLOAD, ...) \
    WRAP(ACTION, BM_MPI_##NAME, false, MPI_##NAME, PMPI_I##FORTRAN_NAME, \
              BM_PARAMETERS(__VA_ARGS__), __VA_ARGS__) \
    BM_IF_LARGE(FORMS)(WRAP(ACTION, BM_MPI_##NAME, true, MPI_##NAME##_c, PMPI_I##FORTRAN_NAME##_c, \
                                 BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"

const struct bm_wrapper bm_wrappers[BM_MPI_CALLS] = {
#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, ...) \
    {BM_FIRST(ACTION), {WRAPPER(BM_FIRST(ACTION), MPI_##NAME), \
                        BM_IF_LARGE(FORMS)(WRAPPER(BM_FIRST(ACTION), MPI_##NAME##_c))}},
#define WRAPPER(ROLE, FUNCTION) ROLE == BM_ROLE_NONE ? NULL : (void *) FUNCTION
#include "preload/calls.def"
};

/* clang-format on */
