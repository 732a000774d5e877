/* Finding this process's cgroups, of version 1 or 2, and reading numbers from kernel files. */
#ifndef BM_UTIL_CGROUP_H
#define BM_UTIL_CGROUP_H

#include <stdint.h>

typedef void bm_cgroup_visitor(const char *folder, int version, void *context);

/* Call visit with the folder of this process's cgroup for controller, and then with that of each
 * ancestor, since their limits apply too. In a container, only the last of these folders may exist.
 * All paths are under root, which is "" except in tests. */
void bm_cgroups_visit(const char *root, const char *controller, bm_cgroup_visitor *visit,
                      void *context);

/* Read a number from the file folder/name. Takes the first line that starts with key, splits the
 * rest of it at spaces, and returns the word at position column, counted from 0. Returns fallback
 * if there is no such word or it is not a non-negative number. */
uint64_t bm_read_number(const char *folder, const char *name, const char *key, int column,
                        uint64_t fallback);

#endif
