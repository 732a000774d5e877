/* Generates the profile's recorders: one for each row of calls.def and its large-count form. A
 * recorder publishes what the call waits for, times it, and counts it. The payload is measured
 * after the call, so that its message is not delayed. */
#include "preload/idle/lending.h"
#include "preload/layers.h"
#include "preload/profile/awaited.h"
#include "preload/profile/caller.h"

_Static_assert((int) BM_MPI_CALLS < (int) BM_SLOT_CALLS, "a slot has room for each call");

static void control(int level)
{
    if (level == 0 || level == 1)
        bm_counters_pause(level == 0);
}

/* MPICH 5 returns MPI_SUCCESS from a call that has failed, if the program's own error handler has
 * run. The recorder must not then use the arguments that the MPI has refused. */
static inline bool can_have_succeeded(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return args->comm != MPI_COMM_NULL && (!extra->makes_request || extra->requests);
}

/* clang-format off */

/* The PAYLOADs of calls.def. Each expands to two statements, divided by a comma: one runs before
 * the call, and one after it has succeeded. SENDS counts bytes now, with a function of payload.h,
 * and LATER at each start of the persistent request that the call creates. */
#define NOTHING        ,
#define PAUSES         , control(level)
#define SENDS(MEASURE) , bytes = bm_measure_##MEASURE(&args, &extra)
#define LATER(MEASURE) , extra.is_persistent = true; bm_persistent_add((uintptr_t) *new_request); \
                         bm_measure_##MEASURE(&args, &extra)
#define MAKES(PARENT)  , bm_handle_add(*new_comm, PARENT)
#define COPIES(HANDLE) , bm_handle_add_copy((uintptr_t) *HANDLE, comm)
#define EXPOSES        COPIES(new_win); bm_has_made_window = true
/* ENDS and FREES drop what is known of a handle before the call, since another thread can get the
 * same handle as soon as it is free. Where none can, FREES does so again afterwards, since an
 * attribute callback may have used the handle during the call. */
#define ENDS(REQUEST)  bm_persistent_forget(BM_HANDLE_AT(REQUEST)),
#define FREES(HANDLE)  uintptr_t handle = BM_HANDLE_AT(HANDLE); bm_handle_forget(handle), \
                       bm_handle_forget(bm_is_multithreaded ? 0 : handle)

/* Declare args and extra. Each use has its own, so that the compiler knows their constant fields
 * before any function has been given their addresses. */
#define ARGUMENTS(IS_LARGE, ...)                                                                   \
    __attribute__((unused)) struct bm_args args = {.is_large = IS_LARGE};                          \
    __attribute__((unused)) struct bm_extra_args extra = {.win = MPI_WIN_NULL, .request_count = 1};\
    BM_ASSIGNMENTS(__VA_ARGS__)

#define RECORD(BEFORE, AFTER, WAITS, CALL, IS_LARGE, FUNCTION, PARAMETERS, ...)                    \
    static int record_##FUNCTION PARAMETERS                                                        \
    {                                                                                              \
        struct bm_thread_call *own = bm_own_call();                                                \
        {                                                                                          \
            ARGUMENTS(IS_LARGE, __VA_ARGS__)                                                       \
            struct bm_wait_list list = bm_wait_list_of_call(own, CALL);                            \
            if (!extra.makes_request)                                                              \
                bm_awaits_##WAITS(&list, &args, &extra);                                           \
            bm_wait_list_end_call(&list, own);                                                     \
            own->caller = extra.makes_request ? 0 : BM_CALLER();                                   \
        }                                                                                          \
        BEFORE;                                                                                    \
        bm_lending_enter();                                                                        \
        uint64_t start = bm_call_enter(own), bytes = 0;                                            \
        int code = BM_UNDER(recorder, FUNCTION, CALL, IS_LARGE)(__VA_ARGS__);                      \
        bm_lending_leave();                                                                        \
        uint64_t ticks = bm_call_leave(own, start);                                                \
        ARGUMENTS(IS_LARGE, __VA_ARGS__)                                                           \
        if (code == MPI_SUCCESS && can_have_succeeded(&args, &extra)) {                            \
            if (extra.makes_request) {                                                             \
                struct bm_request *made = bm_request_add((uintptr_t) *extra.requests);             \
                struct bm_wait_list list = bm_wait_list_of_request(made, CALL);                    \
                bm_awaits_##WAITS(&list, &args, &extra);                                           \
                bm_wait_list_end_request(&list, made);                                             \
            }                                                                                      \
            AFTER;                                                                                 \
        }                                                                                          \
        bm_counters_add_call(CALL, bytes, ticks);                                                  \
        return code;                                                                               \
    }

#define CALL(NAME, FORMS, ACTION, PAYLOAD, WAITS, ...) \
    RECORD(PAYLOAD, WAITS, BM_MPI_##NAME, false, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), \
           __VA_ARGS__) \
    BM_IF_##FORMS(RECORD(PAYLOAD, WAITS, BM_MPI_##NAME, true, MPI_##NAME##_c, \
                         BM_LARGE_PARAMETERS(__VA_ARGS__), __VA_ARGS__))
#include "preload/calls.def"

void *const bm_recorders[BM_MPI_CALLS][2] = {
#define CALL(NAME, FORMS, ...) \
    {(void *) record_MPI_##NAME, BM_IF_##FORMS((void *) record_MPI_##NAME##_c)},
#include "preload/calls.def"
};

/* clang-format on */
