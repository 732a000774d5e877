/* All that a preloaded process holds until it calls MPI: one jump for each intercepted function.
 *
 * Linking MPI here would run its constructors in every shell and script under the preload. They
 * take over signals, can cost tenths of a second, and would shadow an MPI that is loaded later. */
#include <stdatomic.h>

#include "preload/calls.h"
#include "preload/loader.h"

/* A function jumps through a pointer, whose first target looks the real one up. RETURN is empty
 * for a subroutine. */
#define FORWARD(TYPE, RETURN, NAME, PARAMETERS, ARGUMENTS)                                         \
    typedef TYPE NAME##_function PARAMETERS;                                                       \
    static NAME##_function NAME##_first;                                                           \
    static NAME##_function *_Atomic NAME##_target = NAME##_first;                                  \
                                                                                                   \
    static TYPE NAME##_first PARAMETERS                                                            \
    {                                                                                              \
        NAME##_function *target = (NAME##_function *) bm_loader_find(#NAME);                       \
        atomic_store_explicit(&NAME##_target, target, memory_order_release);                       \
        RETURN target ARGUMENTS;                                                                   \
    }                                                                                              \
                                                                                                   \
    TYPE NAME PARAMETERS                                                                           \
    {                                                                                              \
        RETURN atomic_load_explicit(&NAME##_target, memory_order_acquire) ARGUMENTS;               \
    }

/* clang-format off */
#define FORWARD_FORTRAN(NAME, FORMS, ...) \
    FORWARD(void, , NAME, BM_FORTRAN_PARAMETERS(FORMS, __VA_ARGS__), BM_FORTRAN_ARGUMENTS(FORMS, __VA_ARGS__))

#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, ...) \
    FORWARD(int, return, MPI_##NAME, BM_PARAMETERS(__VA_ARGS__), (__VA_ARGS__)) \
    BM_IF_LARGE(FORMS)(FORWARD(int, return, MPI_##NAME##_c, BM_LARGE_PARAMETERS(__VA_ARGS__), (__VA_ARGS__))) \
    BM_IF_FORTRAN(FORMS)(FORWARD_FORTRAN(mpi_##FORTRAN_NAME##_, FORMS, __VA_ARGS__) \
                         FORWARD_FORTRAN(mpi_##FORTRAN_NAME##_f08_, FORMS, __VA_ARGS__))
#include "preload/calls.def"
/* clang-format on */
