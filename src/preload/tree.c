#include "preload/tree.h"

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

static struct item *find(const struct bm_tree *tree, uintptr_t key)
{
    struct item **found = tfind(&key, &tree->root, compare);
    return found ? *found : NULL;
}

void *bm_tree_find(const struct bm_tree *tree, uintptr_t key)
{
    struct item *item = find(tree, key);
    return item ? item->value : NULL;
}

void *bm_tree_get(struct bm_tree *tree, uintptr_t key, size_t size)
{
    struct item *item = find(tree, key);
    if (item)
        return item->value;
    if (!(item = calloc(1, sizeof *item + size)))
        return NULL;
    item->key = key;
    if (tsearch(item, &tree->root, compare))
        return item->value;
    free(item);
    return NULL;
}

void bm_tree_remove(struct bm_tree *tree, uintptr_t key)
{
    struct item *item = find(tree, key);
    if (item)
        tdelete(item, &tree->root, compare);
    free(item);
}

void bm_tree_clear(struct bm_tree *tree)
{
    tdestroy(tree->root, free);
    tree->root = NULL;
}
