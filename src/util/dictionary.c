/* A dictionary with integer keys, built on tsearch. */
#include "util/dictionary.h"

#include <search.h>
#include <stdlib.h>

struct item {
    uintptr_t key;
    uint64_t value[];
};

static int compare(const void *a, const void *b)
{
    uintptr_t left = *(const uintptr_t *) a, right = *(const uintptr_t *) b;
    return (left > right) - (left < right);
}

static struct item *find(const struct bm_dictionary *dictionary, uintptr_t key)
{
    struct item **found = tfind(&key, &dictionary->root, compare);
    return found ? *found : NULL;
}

void *bm_dictionary_find(const struct bm_dictionary *dictionary, uintptr_t key)
{
    struct item *item = find(dictionary, key);
    return item ? item->value : NULL;
}

void *bm_dictionary_get(struct bm_dictionary *dictionary, uintptr_t key, size_t size)
{
    struct item *item = find(dictionary, key);
    if (item)
        return item->value;
    if (!(item = calloc(1, sizeof *item + size)))
        return NULL;
    item->key = key;
    if (tsearch(item, &dictionary->root, compare))
        return item->value;
    free(item);
    return NULL;
}

void bm_dictionary_remove(struct bm_dictionary *dictionary, uintptr_t key)
{
    struct item *item = find(dictionary, key);
    if (item)
        tdelete(item, &dictionary->root, compare);
    free(item);
}

void bm_dictionary_clear(struct bm_dictionary *dictionary)
{
    tdestroy(dictionary->root, free);
    dictionary->root = NULL;
}
