/* Finds the place in the program from which an MPI call was made. That is the call's return
 * address, unless a Fortran or C++ binding of the MPI, or the preload itself, stands between. */
#ifndef BM_PRELOAD_PROFILE_CALLER_H
#define BM_PRELOAD_PROFILE_CALLER_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The code of the libraries that stand between. The list ends with a size of 0. */
extern struct bm_code_range {
    uintptr_t start, size;
} bm_binding_ranges[];

/* Find those libraries among the ones that are loaded now. */
void bm_caller_start(void);

/* Follow the stack upwards from the return address at *return_address, which is in a binding. */
uintptr_t bm_caller_of_binding(const uintptr_t *return_address);

#pragma GCC visibility pop

static inline bool bm_is_in_binding(uintptr_t address)
{
    for (const struct bm_code_range *range = bm_binding_ranges; range->size; range++)
        if (address - range->start < range->size)
            return true;
    return false;
}

/* The caller of the function that uses this macro. On x86-64 and on Arm, a function's return
 * address is the word after its frame pointer. */
#define BM_CALLER()                                                                                \
    (bm_is_in_binding((uintptr_t) __builtin_return_address(0))                                     \
         ? bm_caller_of_binding((const uintptr_t *) __builtin_frame_address(0) + 1)                \
         : (uintptr_t) __builtin_return_address(0))

#endif
