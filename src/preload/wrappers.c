/* The C wrappers, one for each row of calls.def and its large-count form. */
#include "coll/call.h"
#include "preload/calls.h"
#include "preload/stats.h"

/* An action names the macro that makes the wrapper, and gives it a detail. */
#define SERVE(COLLECTIVE) SERVING, COLLECTIVE
#define COUNT COUNTING,
#define RELEASE RELEASING,
#define OWN BM_DROP,

#define ASSIGN(NAME, TYPE, LARGE, KIND, ASSIGNMENT) ASSIGNMENT;

#define SERVING(COLLECTIVE, NAME, FUNCTION, IS_LARGE, PARAMETERS, ...)                             \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        struct bm_args args = {.is_large = IS_LARGE};                                              \
        BM_EACH(ASSIGN, __VA_ARGS__)                                                               \
        int code = bm_coll_call(COLLECTIVE, &args);                                                \
        return code == BM_COLL_PASS ? P##FUNCTION(__VA_ARGS__) : code;                             \
    }

#define COUNTING(DETAIL, NAME, FUNCTION, IS_LARGE, PARAMETERS, ...)                                \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        bm_stats_count(BM_MPI_##NAME);                                                             \
        return P##FUNCTION(__VA_ARGS__);                                                           \
    }

#define RELEASING(DETAIL, NAME, FUNCTION, IS_LARGE, PARAMETERS, COMM)                              \
    int FUNCTION PARAMETERS                                                                        \
    {                                                                                              \
        return bm_coll_free_comm(COMM, P##FUNCTION);                                               \
    }

#define WRAP(MAKER, ...) MAKER(__VA_ARGS__)
#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, ...)                                               \
    WRAP(ACTION, NAME, MPI_##NAME, false, BM_PARAMETERS(__VA_ARGS__), __VA_ARGS__)                 \
    BM_IF_LARGE(FORMS)                                                                             \
    (WRAP(ACTION, NAME, MPI_##NAME##_c, true, BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"
