/* Values by rank or handle, in libc's search trees. The caller does the locking. */
#ifndef BM_PRELOAD_TREE_H
#define BM_PRELOAD_TREE_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty one. */
struct bm_tree {
    void *root;
};

/* NULL if there is none. */
void *bm_tree_find(const struct bm_tree *tree, uintptr_t key);

/* The value at key, which is made of size zero bytes if there is none; NULL if memory ran out. */
void *bm_tree_get(struct bm_tree *tree, uintptr_t key, size_t size);

void bm_tree_remove(struct bm_tree *tree, uintptr_t key);
void bm_tree_clear(struct bm_tree *tree);

#endif
