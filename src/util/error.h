/* The calling thread's latest failure, as bindmap_last_error reports it. */
#ifndef BM_UTIL_ERROR_H
#define BM_UTIL_ERROR_H

#include "bindmap.h"

#define BM_ERROR_SIZE 512

/* Record one line that names the thing, the cause and the way out. The arguments can include
 * bindmap_last_error(), to add context. Control characters become '?'. */
void bm_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Record a line and give status: return bm_fail(BINDMAP_ERR_INPUT, "..."). A macro, so that
 * compilers and analysers see which status comes back. */
#define bm_fail(status, ...) (bm_error_set(__VA_ARGS__), (bindmap_status_t) (status))

#define bm_fail_memory() bm_fail(BINDMAP_ERR_MEMORY, "out of memory")

#endif
