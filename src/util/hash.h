/* 128-bit ids and hashes, which identify nodes, jobs and tables. Hashes are sent between processes,
 * so the hash function is part of the wire format. */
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

/* Return the hash of the size bytes at data. To hash several items, pass each result as the next
 * seed. */
struct bm_id bm_hash(struct bm_id seed, const void *data, size_t size);

/* Return the hash of a string, as bm_hash does. NULL counts as the empty string. */
struct bm_id bm_hash_text(struct bm_id seed, const char *text);

/* Set *id to a random value that cannot be guessed. Fails with BINDMAP_ERR_SYSTEM. */
bindmap_status_t bm_id_random(struct bm_id *id);

/* Return an array whose element i is the lowest position in ids that holds the same id as position
 * i. The caller frees the array. Returns NULL if memory ran out. */
int *bm_id_first_occurrences(const struct bm_id *ids, int count);

static inline bool bm_id_equal(struct bm_id a, struct bm_id b)
{
    return a.word[0] == b.word[0] && a.word[1] == b.word[1];
}

/* Compare two ids for sorting. Returns a negative number, zero or a positive number. */
static inline int bm_id_compare(struct bm_id a, struct bm_id b)
{
    int i = a.word[0] == b.word[0];
    return (a.word[i] > b.word[i]) - (a.word[i] < b.word[i]);
}

#endif
