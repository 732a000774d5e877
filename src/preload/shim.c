/* All that a preloaded process holds until it calls MPI: one jump for each intercepted function.
 *
 * Linking MPI here would run its constructors in every shell and script under the preload. They
 * take over signals, can cost tenths of a second, and would shadow an MPI that is loaded later. */
#include <stdatomic.h>

#include "preload/entries.h"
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

#define ENTRY(NAME, PARAMETERS, ARGUMENTS) FORWARD(int, return, NAME, PARAMETERS, ARGUMENTS)

#define FORTRAN_ENTRY(NAME, PARAMETERS, ARGUMENTS)                                                 \
    FORWARD(void, , NAME##_, PARAMETERS, ARGUMENTS)                                                \
    FORWARD(void, , NAME##_f08_, PARAMETERS, ARGUMENTS)

ALL_ENTRIES
