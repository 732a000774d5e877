/* Arrays that grow by one element at a time. */
#ifndef BM_UTIL_ARRAY_H
#define BM_UTIL_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Make room for a zeroed element after the count elements of array, which starts as NULL. The
 * caller increments count. The capacity doubles whenever count is a power of two, so only this may
 * grow the array. Yields false, and leaves the array as it was, if memory ran out. */
#define BM_ARRAY_MAKE_ROOM(array, count) bm_array_make_room(&(array), count, sizeof *(array))

static inline bool bm_array_make_room(void *array_pointer, int count, size_t size)
{
    char *array;
    memcpy(&array, array_pointer, sizeof array);
    if (!(count & (count - 1)) &&
        !(array = reallocarray(array, count ? 2 * (size_t) count : 1, size)))
        return false;
    memset(array + (size_t) count * size, 0, size);
    memcpy(array_pointer, &array, sizeof array);
    return true;
}

#endif
