/* Prints the name of the function that the profile takes for the caller of an MPI call that was
 * made through signing_binding.c. On Arm, both are compiled to sign their return addresses. */
#include <dlfcn.h>
#include <stdio.h>

#include "preload/profile/caller.h"

uintptr_t call_through_binding(uintptr_t (*function)(void));

static uintptr_t wrapper(void)
{
    return BM_CALLER();
}

int main(void)
{
    bm_caller_start();
    Dl_info caller;
    bool is_found = dladdr((void *) call_through_binding(wrapper), &caller) && caller.dli_sname;
    return puts(is_found ? caller.dli_sname : "unknown") < 0;
}
