/* Helpers for the blocks of plain data that are stored in shared segments and sent in messages. */
#ifndef BM_UTIL_BYTES_H
#define BM_UTIL_BYTES_H

#include <stdbool.h>
#include <string.h>

/* Round size up to a multiple of 8, since every part of a block starts at such an offset. */
static inline size_t bm_align(size_t size)
{
    return (size + 7) & ~(size_t) 7;
}

static inline bool bm_is_terminated(const char *text, size_t size)
{
    return memchr(text, '\0', size) != NULL;
}

#endif
