/* Setting the calling thread's error message, which bindmap_last_error returns. */
#ifndef BM_UTIL_ERROR_H
#define BM_UTIL_ERROR_H

#include "bindmap.h"

#define BM_ERROR_SIZE 512

/* Set the error message: one line that names what failed, the cause and the remedy. The arguments
 * can include bindmap_last_error(), to add context to the previous message. Control characters
 * become '?'. */
void bm_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Set the error message and evaluate to status, as in: return bm_fail(BINDMAP_ERR_INPUT, "...").
 * This is a macro so that compilers and analysers can see which status is returned. */
#define bm_fail(status, ...) (bm_error_set(__VA_ARGS__), (bindmap_status_t) (status))

#define bm_fail_memory() bm_fail(BINDMAP_ERR_MEMORY, "out of memory")

#endif
