/* Computes 128-bit hashes and random ids, and finds duplicates among ids. */
#include "util/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "util/error.h"

/* Mix the bits of x. This is a bijection in which every input bit affects every output bit. */
static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 32) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xb7e151628aed2a6bU;
    return x ^ x >> 32;
}

static struct bm_id absorb(struct bm_id state, uint64_t word)
{
    uint64_t first = scramble(state.word[0] ^ word);
    return (struct bm_id){{first + state.word[1] + 1, scramble(state.word[1] + ~word) ^ first}};
}

struct bm_id bm_hash(struct bm_id seed, const void *data, size_t size)
{
    const char *bytes = data;
    size_t at = 0;
    uint64_t word;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        seed = absorb(seed, word);
    }
    word = 0;
    if (at < size)
        memcpy(&word, bytes + at, size - at);
    return absorb(absorb(seed, word), size);
}

struct bm_id bm_hash_text(struct bm_id seed, const char *text)
{
    return bm_hash(seed, text, text ? strlen(text) : 0);
}

bindmap_status_t bm_id_random(struct bm_id *id)
{
    if (getrandom(id, sizeof *id, 0) != sizeof *id)
        return bm_fail(BINDMAP_ERR_SYSTEM, "getrandom: %s", strerror(errno));
    return BINDMAP_OK;
}

static int by_id_then_position(const void *left, const void *right, void *context)
{
    const struct bm_id *ids = context;
    int a = *(const int *) left;
    int b = *(const int *) right;
    int order = bm_id_compare(ids[a], ids[b]);
    return order ? order : a - b;
}

int *bm_id_first_occurrences(const struct bm_id *ids, int count)
{
    int *first = calloc(2 * (size_t) count + 1, sizeof *first);
    if (!first)
        return NULL;
    int *sorted = first + count;
    for (int i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, (size_t) count, sizeof *sorted, by_id_then_position, (void *) ids);
    for (int i = 0; i < count; i++) {
        bool repeats = i > 0 && bm_id_equal(ids[sorted[i]], ids[sorted[i - 1]]);
        first[sorted[i]] = repeats ? first[sorted[i - 1]] : sorted[i];
    }
    return first;
}
