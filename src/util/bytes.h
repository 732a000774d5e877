/* Sizes and strings in the blocks that go into segments and messages. */
#ifndef BM_UTIL_BYTES_H
#define BM_UTIL_BYTES_H

#include <stdbool.h>
#include <string.h>

/* Every part of a block starts at a multiple of 8. */
static inline size_t bm_align(size_t size)
{
    return (size + 7) & ~(size_t) 7;
}

static inline bool bm_is_terminated(const char *text, size_t size)
{
    return memchr(text, '\0', size) != NULL;
}

#endif
