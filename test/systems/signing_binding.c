/* Stands for an MPI's Fortran binding, between a program and the function that it calls. */
#include <stdint.h>

uintptr_t call_through_binding(uintptr_t (*function)(void));

uintptr_t call_through_binding(uintptr_t (*function)(void))
{
    /* Storing the result keeps the call from becoming a jump. */
    volatile uintptr_t result = function();
    return result;
}
