/* A 128-bit hash that tells nodes, jobs and tables apart. It is part of the wire form. */
#ifndef BM_UTIL_HASH_H
#define BM_UTIL_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bindmap.h"

struct bm_id {
    uint64_t word[2];
};

#define BM_ID_NONE ((struct bm_id){{0, 0}})

/* Fold size bytes into seed. */
struct bm_id bm_hash(struct bm_id seed, const void *data, size_t size);

/* Fold a string into seed; NULL counts as empty. */
struct bm_id bm_hash_text(struct bm_id seed, const char *text);

/* An id that nobody can guess. Fails with BINDMAP_ERR_SYSTEM. */
bindmap_status_t bm_id_random(struct bm_id *id);

/* For each of count ids, the lowest position that has the same id. The caller frees the array;
 * NULL if memory ran out. */
int *bm_id_first_occurrences(const struct bm_id *ids, int count);

static inline bool bm_id_equal(struct bm_id a, struct bm_id b)
{
    return a.word[0] == b.word[0] && a.word[1] == b.word[1];
}

/* An order for sorting: negative, zero or positive. */
static inline int bm_id_compare(struct bm_id a, struct bm_id b)
{
    int i = a.word[0] == b.word[0];
    return (a.word[i] > b.word[i]) - (a.word[i] < b.word[i]);
}

#endif
