/* Makes one of bindmap's allocations or calls of the host MPI fail. A program that links this, and
 * exports its symbols, comes between the preloaded library and the libraries that it calls. */
#ifndef TEST_PROGRAMS_INJECT_H
#define TEST_PROGRAMS_INJECT_H

#include <stdbool.h>

/* Of the calls that have not failed yet, skip so many and fail the next; one of MPI returns code.
 * Calls are told apart by where they are made, and by whether that is for the first or the second
 * time from now on. */
void inject_after(int skipped, int code);

/* Returns whether a call has failed. */
bool inject_stop(void);

/* Let calls that have failed do so again. */
void inject_forget(void);

#endif
