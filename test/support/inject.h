/* Fault injection: makes one of bindmap's allocations, system calls or MPI calls fail.
 *
 * inject.c has a wrapper for each function in injected.def, and gets bindmap's calls in one of two
 * ways:
 * - A program that links the library statically is linked with --wrap for each function.
 * - A program that runs under the preload compiles inject.c with -DINJECT_INTO_PRELOAD and exports
 *   its symbols. The wrappers then have the functions' own names, and let through the calls that do
 *   not come from bindmap. As the preload polls and loops, only the first two calls from each call
 *   site count, and each of those fails only once until inject_forget(). */
#ifndef TEST_SUPPORT_INJECT_H
#define TEST_SUPPORT_INJECT_H

#include <stdbool.h>

/* Let skipped calls of this thread succeed, and make the next one fail. With TRACE set, the failure
 * is printed. */
void inject_after(int skipped);

/* Stop injecting. Returns whether a call has failed since the last stop. */
bool inject_stop(void);

/* Under the preload, let the calls that have already failed fail again. */
void inject_forget(void);

/* With --wrap, the number of blocks, CPU sets and topologies that have been allocated and not
 * freed. Only the difference between two results has a meaning. */
long inject_outstanding(void);

#endif
