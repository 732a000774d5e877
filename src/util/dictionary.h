/* Values by an integer key, in libc's search trees. The caller does the locking. */
#ifndef BM_UTIL_DICTIONARY_H
#define BM_UTIL_DICTIONARY_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is an empty dictionary. */
struct bm_dictionary {
    void *root;
};

/* Returns the value at key, or NULL if there is none. */
void *bm_dictionary_find(const struct bm_dictionary *dictionary, uintptr_t key);

/* Returns the value at key. If there is none, it adds a zeroed one of size bytes. Returns NULL if
 * memory ran out. */
void *bm_dictionary_get(struct bm_dictionary *dictionary, uintptr_t key, size_t size);

void bm_dictionary_remove(struct bm_dictionary *dictionary, uintptr_t key);
void bm_dictionary_clear(struct bm_dictionary *dictionary);

#endif
