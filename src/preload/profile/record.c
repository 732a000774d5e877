/* Generates the profile's recorders, which time and count a call: one for each row of calls.def and
 * its large-count form. The payload is measured after the call, so that its message is not
 * delayed. */
#include "preload/layers.h"
#include "preload/profile/clock.h"
#include "preload/profile/counters.h"
#include "preload/profile/payload.h"

/* clang-format off */

/* The PAYLOADs of calls.def. Each expands to two statements, divided by a comma: one runs before
 * the call, and one after it has succeeded. SENDS counts bytes now, with a function of payload.h,
 * and LATER at each start of the persistent request that the call creates. */
#define NOTHING        ,
#define SENDS(MEASURE) , bytes = bm_measure_##MEASURE(&args, &extra)
#define LATER(MEASURE) , extra.is_persistent = true; bm_measure_##MEASURE(&args, &extra)
/* ENDS and FREES drop what is known of a handle before the call, since another thread can get the
 * same handle as soon as it is free. FREES does so again afterwards, since an attribute callback
 * can use the handle during the call. */
#define ENDS(REQUEST)  (void) FORGET(REQUEST),
#define FREES(HANDLE)  uintptr_t handle = FORGET(HANDLE), bm_counters_forget_handle(handle)

#define FORGET(POINTER) \
    (POINTER ? (bm_counters_forget_handle((uintptr_t) *POINTER), (uintptr_t) *POINTER) : 0)

#define RECORD(BEFORE, AFTER, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                           \
    static int record_##FUNCTION PARAMETERS                                                        \
    {                                                                                              \
        BEFORE;                                                                                    \
        uint64_t start = bm_ticks(), bytes = 0;                                                    \
        int code = BM_UNDER(recorder, FUNCTION, CALL, IS_LARGE)(__VA_ARGS__);                      \
        uint64_t time = bm_ticks_since(start);                                                     \
        if (code == MPI_SUCCESS) {                                                                 \
            __attribute__((unused)) struct bm_args args = {.is_large = IS_LARGE};                  \
            __attribute__((unused)) struct bm_extra_args extra = {.win = MPI_WIN_NULL,             \
                                                                  .request_count = 1};             \
            BM_ASSIGNMENTS(__VA_ARGS__)                                                            \
            AFTER;                                                                                 \
        }                                                                                          \
        bm_counters_add_call(CALL, bytes, time);                                                   \
        return code;                                                                               \
    }

#define CALL(NAME, FORMS, ACTION, PAYLOAD, ...) \
    RECORD(PAYLOAD, BM_MPI_##NAME, false, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), __VA_ARGS__) \
    BM_IF_##FORMS(RECORD(PAYLOAD, BM_MPI_##NAME, true, MPI_##NAME##_c, \
                         BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"

void *const bm_recorders[BM_MPI_CALLS][2] = {
#define CALL(NAME, FORMS, ...) \
    {(void *) record_MPI_##NAME, BM_IF_##FORMS((void *) record_MPI_##NAME##_c)},
#include "preload/calls.def"
};

/* clang-format on */
