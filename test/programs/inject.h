/* Makes one of bindmap's allocations or calls of the host MPI fail. A program that links this, and
 * exports its symbols, comes between the preloaded library and the libraries that it calls. */
#ifndef TEST_PROGRAMS_INJECT_H
#define TEST_PROGRAMS_INJECT_H

/* Fail the next call that has not failed yet. Calls are told apart by where they are made, and by
 * whether that is for the first or the second time since arming. code is what MPI returns. */
void inject_next(int code);

/* Fail the call that comes after so many of those. */
void inject_after(int skipped, int code);

/* Disarm, and name the function that failed; NULL if none did. */
const char *inject_stop(void);

/* Let calls that have failed do so again. */
void inject_forget(void);

#endif
